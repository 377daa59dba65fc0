import { api } from "@/api/client";
import { useProject } from "@/app/session";

/** The models that can be run, newest first. */
export function useRunnableModels() {
  const params = { path: { id: useProject().id }, query: { limit: 1000 } };
  const { results } = api.useSuspenseQuery("get", "/api/projects/{id}/models/", { params }).data;
  return results.filter(({ runnable }) => runnable);
}
