import { notifications } from "@mantine/notifications";
import { useNavigate } from "@tanstack/react-router";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";

export type Queue = Schemas["Claim"]["queue"];

/** Whether nobody else labels or reviews here, so that review and assignment can stay out of sight. */
export function useAlone() {
  return (
    api.useQuery("get", "/api/projects/{id}/work/", at(useProject().id), { staleTime: 60_000 }).data?.alone ?? true
  );
}

/** The image that this tab took last. Keys pressed before its review has loaded must stay in the queue too. */
let lastTaken: { image: number | null; queue: Queue } | undefined;

export const takenFrom = (image: number) => (lastTaken?.image === image ? lastTaken.queue : undefined);

export function useQueues(projectId: number) {
  const navigate = useNavigate();
  const next = api.useMutation("post", "/api/projects/{id}/work/next/", { meta: { quiet: true } });

  /** Notes what a queue gave. If that is nothing, it says so and goes to "My work". */
  async function receive(queue: Queue, { image }: Schemas["NextImage"]) {
    lastTaken = { image, queue };
    if (image === null) {
      notifications.show({ message: text.teams.work[queue].finished });
      await navigate({ to: "/projects/$projectId/work", params: { projectId } });
    }
    return image;
  }

  const take = async (queue: Queue) => receive(queue, await next.mutateAsync({ ...at(projectId), body: { queue } }));

  async function open(queue: Queue) {
    const imageId = await take(queue).catch(() => null); // the mutation has shown why
    if (imageId) await navigate({ to: "/projects/$projectId/images/$imageId", params: { projectId, imageId } });
  }

  return { receive, take, open, taking: next.isPending };
}
