/** What the editor needs to know of review and queues. */
import { useIdle } from "@mantine/hooks";
import { useEffect, useMemo, useRef } from "react";
import { api, at, client, dataOf, type Schemas } from "@/api/client";
import { queryClient } from "@/api/queries";
import { useUser } from "@/app/session";
import { Store } from "@/editor/Store";
import { useStore } from "@/editor/useStore";
import type { Bbox, Point } from "@/shapes/types";
import { takenFrom, useQueues, type Queue } from "./useWork";

/** Well within the server's lease of 30 minutes. */
const RENEW_EVERY = 4 * 60_000;
const IDLE_AFTER = 10 * 60_000;

export const useReview = (imageId: number) => api.useQuery("get", "/api/images/{id}/review/", at(imageId)).data;

export const reloadReview = () => void queryClient.invalidateQueries({ queryKey: ["get", "/api/images/{id}/review/"] });

/** For mutations in the editor, where loading everything again would be wasteful. */
export const changesReview = { meta: { quiet: true }, onSettled: reloadReview };

export const pinsOf = (threads: readonly Schemas["Thread"][]) =>
  threads.flatMap(({ id, at, text, resolved }) => (at && !resolved ? [{ id, at: at as unknown as Point, text }] : []));

/** The place of the comment that is being written. */
export const newPin = new Store<{ at: Point | null }>({ at: null });

/** A finding's pin stands on a lower corner of its place, which keeps it on the screen. */
export const findingPins = (findings: readonly Schemas["LabelFinding"][]) =>
  findings.flatMap(({ id, bbox }) =>
    bbox ? [{ id, at: [bbox[0], bbox[3]] as Point, area: bbox as unknown as Bbox, text: "" }] : [],
  );

/** The open comments and findings that have a place. The panel numbers them in this order, from 1. */
export function usePins(imageId: number) {
  const { threads, findings } = useReview(imageId) ?? {};
  const at = useStore(newPin, "at");
  return useMemo(
    () => [...pinsOf(threads ?? []), ...findingPins(findings ?? []), ...(at ? [{ id: 0, at, text: "" }] : [])],
    [threads, findings, at],
  );
}

/** The queue from which the user took this image, if they did. */
export function useQueueOf(imageId: number) {
  const claim = useReview(imageId)?.claim;
  return claim?.user === useUser().name ? claim.queue : takenFrom(imageId);
}

/** Keeps a taken image from returning to the pool while its taker is at the screen. */
export function useKeeping(imageId: number, taken: boolean) {
  const idle = useIdle(IDLE_AFTER, { initialState: false });
  const wasIdle = useRef(false);
  useEffect(() => {
    wasIdle.current ||= idle;
    if (!taken || idle) return;
    const keep = () => client.POST("/api/images/{id}/keep/", at(imageId)).then(reloadReview, () => {});
    // After a break, the lease may be about to end.
    if (wasIdle.current) void keep();
    const timer = setInterval(keep, RENEW_EVERY);
    return () => clearInterval(timer);
  }, [imageId, taken, idle]);
}

/** What the queue would give next, if nobody else takes it first. */
async function upcoming(id: number, queue: Queue) {
  return (await dataOf(client.GET("/api/projects/{id}/work/next/", { params: { path: { id }, query: { queue } } })))
    .images;
}

export function useWorkflow(projectId: number, imageId: number) {
  const alone = useReview(imageId)?.in_review === false;
  const queue = useQueueOf(imageId);
  const { receive, take } = useQueues(projectId);
  const confirm = api.useMutation("post", "/api/images/{id}/confirm/", changesReview);
  return {
    /**
     * Submits or approves the saved revision. If the server refuses, it shows why and rejects.
     * Within a queue, the same request takes the next image, and this resolves as `takeNext` does.
     */
    async confirm(revision: number) {
      if (alone && !queue) return undefined;
      const taken = await confirm.mutateAsync({ ...at(imageId), body: { revision, queue } });
      return queue && receive(queue, taken);
    },
    takeNext: queue && (() => take(queue)),
    upcoming: queue && (() => upcoming(projectId, queue)),
  };
}
