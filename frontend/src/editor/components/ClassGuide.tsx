import { Text } from "@mantine/core";
import type { LabelClass } from "../Editor";

/** What a class means, so that people label alike. */
export function ClassGuide({ entry }: { entry: LabelClass }) {
  return (
    <Text size="xs" mah={100} style={{ whiteSpace: "pre-line", overflowY: "auto" }}>
      {entry.description}
    </Text>
  );
}
