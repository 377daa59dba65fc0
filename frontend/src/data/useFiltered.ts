import { useNavigate, useSearch, linkOptions } from "@tanstack/react-router";
import { api } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { imageFilters, type ImageFilters } from "./filters";
import type { Card } from "./grid/Tile";
import { useSelection } from "./grid/useSelection";
import { useBulk } from "./useBulk";
import { useColours } from "./useColours";

export const editorLink = (projectId: number, card: Pick<Card, "image">, search: ImageFilters = {}) =>
  linkOptions({ to: "/projects/$projectId/images/$imageId", params: { projectId, imageId: card.image }, search });

/** The images or defects that match the filters in the URL, with what a `Listing` of them needs. */
export function useFiltered(what: "image" | "defect") {
  const { id } = useProject();
  const filters = imageFilters(useSearch({ strict: false }) as ImageFilters);
  const navigate = useNavigate();
  const list = JSON.stringify([what, id, filters]);
  const found = api.useQuery("get", `/api/projects/{id}/${what}-ids/`, { params: { path: { id }, query: filters } });
  const selection = useSelection(found.data?.ids, list);
  return {
    filters,
    setFilters: (search: ImageFilters) => void navigate({ to: ".", search, replace: true }),
    selection,
    bulk: useBulk(selection.clear),
    listing: {
      found,
      list,
      source: { path: `/api/projects/{id}/${what}-cards/` as const, id },
      colourOf: useColours(useClasses()),
      linkOf: (card: Card) => editorLink(id, card, filters),
    },
  };
}
