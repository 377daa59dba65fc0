import { Badge, Tooltip, type BadgeProps } from "@mantine/core";
import { text } from "@/text";

export function GeneratedBadge(props: BadgeProps) {
  return (
    <Tooltip label={text.projects.generatedHint}>
      <Badge color="gray" flex="none" {...props}>
        {text.projects.generated}
      </Badge>
    </Tooltip>
  );
}
