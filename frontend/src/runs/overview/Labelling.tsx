import { Progress, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { text } from "@/text";

export function Labelling({ images, labelled, approved }: Schemas["LabellingProgress"]) {
  const words = text.runs.overview;
  const share = (count: number) => (100 * count) / (images || 1);
  return (
    <Stack gap={6}>
      <Text size="sm">{words.labelled(labelled, images, approved)}</Text>
      <Progress.Root size="md">
        <Progress.Section value={share(approved)} color="teal" aria-label={words.approved} />
        <Progress.Section value={share(labelled - approved)} aria-label={words.labelling} />
      </Progress.Root>
    </Stack>
  );
}
