import { useMutation } from "@tanstack/react-query";
import { api, at, client, dataOf, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import type { Step } from "@/augment/steps";
import type { Values } from "@/components/SchemaFields";
import { text } from "@/text";

/** A station while it is edited, when any setting may be missing or half typed. The server checks it. */
export type View = Values & { name?: string; steps: Step[]; rules?: Step[] };
export type Definition = Values & { views: View[] };
export type Station = Schemas["Station"];

const MAX_FILE_BYTES = 1_000_000;

export const useStationTables = () =>
  api.useSuspenseQuery("get", "/api/station-tables/", {}, { staleTime: "static" }).data;

export function useStations() {
  const params = { path: { id: useProject().id }, query: { limit: 1000 } };
  return api.useSuspenseQuery("get", "/api/projects/{id}/stations/", { params }).data.results;
}

/** Reads a TOML file on the server, which stores nothing. */
export function useStationFile(onSuccess?: (loaded: Schemas["LoadedStation"]) => void) {
  const { id } = useProject();
  return useMutation({
    meta: { quiet: true },
    async mutationFn(file: File) {
      if (file.size > MAX_FILE_BYTES) throw new Error(text.stations.file.tooLarge);
      const body = { name: file.name, text: await file.text() };
      return dataOf(client.POST("/api/projects/{id}/station-files/", { ...at(id), body }));
    },
    onSuccess,
  });
}

/** The view with this region of interest, which is always its first step. */
export const withRegion = (view: View, region: Values): View => ({
  ...view,
  steps: [{ kind: "roi", ...region }, ...view.steps.filter(({ kind }) => kind !== "roi")],
});
