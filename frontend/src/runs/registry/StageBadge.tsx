import { Badge } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { text } from "@/text";

const COLOURS = { candidate: "steel", production: "teal", archived: "gray" };

export function StageBadge({ stage }: Pick<Schemas["ModelSummary"], "stage">) {
  return <Badge color={COLOURS[stage]}>{text.runs.models.stages[stage]}</Badge>;
}
