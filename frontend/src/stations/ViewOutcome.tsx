import { Group, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { text } from "@/text";
import { Measurements } from "@/watch/Measurements";
import { VerdictBadge } from "@/watch/Verdict";

const words = text.stations.preview;

/** A view's verdict, with the measures that its limits are set by. */
export function ViewOutcome({ result }: { result: Schemas["ViewResult"] }) {
  const diameter = result.roundness ? [words.diameter(2 * result.roundness.radius)] : [];
  return (
    <Stack gap={6}>
      <Group gap="xs" role="status">
        <VerdictBadge verdict={result.verdict} />
        <Text size="sm" c="dimmed">
          {[...diameter, ...result.models, words.took(result.milliseconds)].join(" · ")}
        </Text>
      </Group>
      {result.reasons.map((reason, place) => (
        <Text key={place} size="sm">
          {reason.text}
        </Text>
      ))}
      <Measurements view={result} />
    </Stack>
  );
}
