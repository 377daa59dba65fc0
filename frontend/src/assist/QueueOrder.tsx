import { Button, Group, Text } from "@mantine/core";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { Dialog } from "@/data/Dialog";
import { useRunnableModels } from "@/predict/useModels";
import { text } from "@/text";
import { JobPanel } from "./JobPanel";
import { ModelSelect } from "./ModelSelect";

const words = text.assist.order;

export function QueueOrder() {
  const { id, can } = useProject();
  const { ordered, unordered } = api.useSuspenseQuery("get", "/api/projects/{id}/queue-order/", at(id)).data;
  const switchOff = api.useMutation("delete", "/api/projects/{id}/queue-order/");
  return (
    <JobPanel kind="queue-order" words={words} dialog={(close) => <Start onClose={close} />}>
      <Group justify="space-between" gap="xs">
        <Text size="sm">{ordered ? words.on(ordered, unordered) : words.off}</Text>
        {ordered > 0 && can("train") && (
          <Button
            size="compact-sm"
            variant="subtle"
            loading={switchOff.isPending}
            onClick={() => switchOff.mutate(at(id))}
          >
            {words.switchOff}
          </Button>
        )}
      </Group>
    </JobPanel>
  );
}

function Start({ onClose }: { onClose: () => void }) {
  const { id } = useProject();
  const start = api.useMutation("post", "/api/projects/{id}/queue-order/", {
    meta: { ownError: true },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={words.start}
      action={text.assist.start}
      request={start}
      onClose={onClose}
      onSubmit={(field) => start.mutate({ ...at(id), body: { model: Number(field("model")) || null } })}
    >
      <ModelSelect models={useRunnableModels()} none={words.noModel} description={words.modelHint} />
    </Dialog>
  );
}
