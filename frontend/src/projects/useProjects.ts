import { api } from "@/api/client";

export function useProjects() {
  const { data } = api.useSuspenseQuery("get", "/api/projects/", { params: { query: { limit: 1000 } } });
  return data.results.toSorted((a, b) => a.name.localeCompare(b.name));
}
