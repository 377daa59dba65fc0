import { Box, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { text } from "@/text";

const words = text.assist.findings;

/** What is doubted, and why. */
export function Reason({ finding }: { finding: Schemas["LabelFinding"] }) {
  const { kind, labelled_as: labelled, seen_as: seen } = finding;
  return (
    <Box miw={0} style={{ overflowWrap: "anywhere" }}>
      <Text size="sm" fw={600}>
        {words.kinds[kind]}
      </Text>
      <Text size="xs">{words.reasons[kind]({ labelled: labelled ?? "", seen: seen ?? "" })}</Text>
    </Box>
  );
}
