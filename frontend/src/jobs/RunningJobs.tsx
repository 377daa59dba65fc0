import { Loader } from "@mantine/core";
import { api } from "@/api/client";

/** A sign in the menu that the project has work under way. */
export function RunningJobs({ projectId }: { projectId: number }) {
  const params = { path: { id: projectId }, query: { state: "running" as const, limit: 1 } };
  const { data } = api.useQuery("get", "/api/projects/{id}/jobs/", { params }, { refetchInterval: 4000 });
  return data?.results.length ? <Loader size={13} aria-hidden /> : null;
}
