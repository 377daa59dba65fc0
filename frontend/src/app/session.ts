import { useParams } from "@tanstack/react-router";
import { createContext, use } from "react";
import { api, at, type Schemas } from "@/api/client";

export type Action = Schemas["Project"]["may"][number];

export const UserContext = createContext<Schemas["Me"] | null>(null);

export const useUser = () => use(UserContext) as Schemas["Me"];

export const projectQuery = (id: number) => api.queryOptions("get", "/api/projects/{id}/", at(id));

/** The project in the URL. `can` says what the user's role allows; `params` is for links. */
export function useProject() {
  const projectId = Number(useParams({ strict: false }).projectId);
  const { data } = api.useSuspenseQuery("get", "/api/projects/{id}/", at(projectId), { staleTime: 30_000 });
  return { ...data, params: { projectId }, can: (action: Action) => data.may.includes(action) };
}

export function useClasses() {
  return api.useSuspenseQuery("get", "/api/projects/{id}/classes/", at(useProject().id), { staleTime: 5_000 }).data;
}
