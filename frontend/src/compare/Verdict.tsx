import { Button, Group, List, Stack, Text } from "@mantine/core";
import { IconInfoCircle } from "@tabler/icons-react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { JobStatus } from "@/jobs/JobStatus";
import { useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { selectionOf, useCompareState, type Comparison } from "./state";

/** The answer in words or, while some model lacks figures on these images, the way to get them. */
export function Verdict({ comparison }: { comparison: Comparison }) {
  const { headline, details, notes, unevaluated } = comparison;
  return (
    <Stack gap="sm">
      {unevaluated.length ? (
        <Evaluate comparison={comparison} />
      ) : (
        <Text fz="lg" fw={600} lh={1.4} role="status" style={{ overflowWrap: "anywhere" }}>
          {headline}
        </Text>
      )}
      {details.length > 0 && (
        <List size="sm" spacing={4} mah={180} style={{ overflowY: "auto" }}>
          {details.map((sentence) => (
            <List.Item key={sentence}>{sentence}</List.Item>
          ))}
        </List>
      )}
      {notes.map((note) => (
        <Group key={note} gap={6} wrap="nowrap" align="flex-start" c="dimmed">
          <IconInfoCircle size={16} style={{ flex: "none", marginTop: 2 }} />
          <Text size="sm">{note}</Text>
        </Group>
      ))}
    </Stack>
  );
}

function Evaluate({ comparison }: { comparison: Comparison }) {
  const words = text.compare.evaluate;
  return (
    <>
      <Text fz="lg" fw={600}>
        {words.title(comparison.unevaluated.length)}
      </Text>
      <Text size="sm">{words.hint(comparison.images, comparison.split, comparison.version)}</Text>
      <EvaluateButton key={JSON.stringify(selectionOf(useCompareState().state))} running={comparison.job} />
    </>
  );
}

export function EvaluateButton({ running }: { running?: number | null }) {
  const words = text.compare.evaluate;
  const [project, { state }] = [useProject(), useCompareState()];
  const start = api.useMutation("post", "/api/projects/{id}/evaluations/");
  const job = useJob(start.data?.id ?? running);
  if (job) return <JobStatus job={job} />;
  if (!project.can("train")) return <Text size="sm">{words.ask}</Text>;
  return (
    <Group>
      <Button loading={start.isPending} onClick={() => start.mutate({ ...at(project.id), body: selectionOf(state) })}>
        {words.action}
      </Button>
    </Group>
  );
}
