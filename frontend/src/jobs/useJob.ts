import { useEffect, useEffectEvent } from "react";
import { api, at, type Schemas } from "@/api/client";
import { queryClient } from "@/api/queries";

export type Job = Schemas["JobSummary"];

export const isActive = (job?: Job) => job?.state === "queued" || job?.state === "running";

/** Follows a job. Once it is done, `onDone` is called and what is on screen loads again. */
export function useJob(id: number | null | undefined, onDone?: (job: Schemas["Job"]) => void) {
  const { data: job } = api.useQuery("get", "/api/jobs/{id}/", at(id ?? 0), {
    enabled: !!id,
    refetchInterval: ({ state }) => isActive(state.data) && (state.dataUpdateCount < 20 ? 250 : 1000),
    refetchIntervalInBackground: true,
  });
  const finished = useEffectEvent(() => {
    if (job) onDone?.(job);
    void queryClient.invalidateQueries();
  });
  const doneId = job?.state === "done" && job.id;
  useEffect(() => {
    if (doneId) finished();
  }, [doneId]);
  return job;
}
