import { useWindowEvent } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { useEffect } from "react";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";
import type { Context } from "./commands";
import { Trail } from "./Trail";
import { useStore } from "./useStore";

export const ROUTE = "/projects/$projectId/images/$imageId";

/** Leads the walk through the list that the URL's filters give, and says where in it the image is. */
export function useWalk({ editor, walk }: Context, imageId: number): string {
  const [{ id: projectId }, navigate, filters] = [useProject(), useNavigate(), useSearch({ from: ROUTE })];
  useEffect(() => {
    // Replacing keeps the browser's Back button a way out of the editor.
    walk.navigate = (to) => navigate({ to: ROUTE, params: { projectId, imageId: to }, search: true, replace: true });
  }, [walk, navigate, projectId]);

  useEffect(() => walk.follow(imageId), [walk, imageId]);
  useEffect(() => () => editor.close(), [editor]);
  useWindowEvent("focus", () => void editor.state.sheet?.draft.refresh());

  const list = JSON.stringify(filters);
  useEffect(() => void (walk.trail = new Trail()), [walk, list]);

  const params = { path: { id: imageId }, query: filters };
  const options = { placeholderData: keepPreviousData, gcTime: 0 };
  const { data, isPlaceholderData } = api.useQuery("get", "/api/images/{id}/neighbours/", { params }, options);
  const shown = useStore(editor, "sheet")?.draft.image.id === imageId;
  useEffect(() => {
    if (data && !isPlaceholderData) {
      walk.trail.learn(imageId, "previous", data.before);
      walk.trail.learn(imageId, "next", data.after);
    }
    if (shown) void walk.fetchAhead();
  }, [walk, imageId, data, isPlaceholderData, shown]);

  return data ? text.editor.position(data.position, data.count + Number(!data.matches)) : "";
}
