import { Button, Group, Select, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Dialog } from "@/data/Dialog";
import { useRunnableModels } from "@/predict/useModels";
import { Confirm } from "@/teams/Confirm";
import { text } from "@/text";
import { JobPanel } from "./JobPanel";
import { ModelSelect } from "./ModelSelect";

const words = text.assist;

type Closes = { onClose: () => void };

export function Suggestions() {
  const possible = useRunnableModels().length > 0;
  const dialog = (close: () => void) => <StartSuggesting onClose={close} />;
  return (
    <JobPanel kind="suggest" words={words.suggestions} dialog={possible ? dialog : undefined}>
      {!possible && <Text size="sm">{words.suggestions.noModels}</Text>}
      <Waiting source="model" />
    </JobPanel>
  );
}

export function BoxesToMasks() {
  return (
    <JobPanel kind="outline" words={words.masks} dialog={(close) => <StartOutlining onClose={close} />}>
      <Waiting source="masks" />
    </JobPanel>
  );
}

function Waiting({ source }: { source: "model" | "masks" }) {
  const { id, params, can } = useProject();
  const waiting = api.useQuery("get", "/api/projects/{id}/suggestions/", at(id)).data?.[source];
  const clear = api.useMutation("delete", "/api/projects/{id}/suggestions/");
  const [asking, question] = useDisclosure();
  if (!waiting?.images) return null;
  const minor = { size: "compact-sm", variant: "subtle" };
  return (
    <Group gap="xs">
      <Text size="sm" flex={1}>
        {words.waiting(waiting.suggestions, waiting.images)}
      </Text>
      <ButtonLink {...minor} to="/projects/$projectId/images" params={params} search={{ suggested: source }}>
        {words.show}
      </ButtonLink>
      {can("review") && (
        <Button {...minor} color="gray" onClick={question.open}>
          {words.clear}
        </Button>
      )}
      {asking && (
        <Confirm
          {...words.clearSuggestions}
          onClose={question.close}
          onConfirm={() => clear.mutate({ params: { path: { id }, query: { source } } })}
        />
      )}
    </Group>
  );
}

function StartSuggesting({ onClose }: Closes) {
  const { id } = useProject();
  const start = api.useMutation("post", "/api/projects/{id}/suggestions/", {
    meta: { ownError: true },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={words.suggestions.start}
      action={words.start}
      request={start}
      onClose={onClose}
      onSubmit={(field) => start.mutate({ ...at(id), body: { model: Number(field("model")) } })}
    >
      <ModelSelect models={useRunnableModels()} />
    </Dialog>
  );
}

function StartOutlining({ onClose }: Closes) {
  const { id } = useProject();
  const start = api.useMutation("post", "/api/projects/{id}/boxes-to-masks/", {
    meta: { ownError: true },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title={words.masks.start}
      action={words.start}
      request={start}
      onClose={onClose}
      onSubmit={(field) => start.mutate({ ...at(id), body: { method: field("method") as "sam" | "wand" } })}
    >
      <Select
        name="method"
        label={words.masks.method}
        defaultValue="sam"
        allowDeselect={false}
        data={Object.entries(words.masks.methods).map(([value, label]) => ({ value, label }))}
      />
    </Dialog>
  );
}
