import { Badge } from "@mantine/core";
import { IconAlertTriangle, IconCheck, IconX } from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import { text } from "@/text";

export type Verdict = Schemas["Reason"]["verdict"] | "pass";

/** Each verdict has its own word and sign, so that none rests on colour. */
export const LOOKS = {
  pass: { Icon: IconCheck, colour: "#1b7a43", ink: "#fff" },
  fail: { Icon: IconX, colour: "#c42b2b", ink: "#fff" },
  error: { Icon: IconAlertTriangle, colour: "#f5b400", ink: "#111" },
};

export function VerdictBadge({ verdict, size = "md" }: { verdict: Verdict; size?: "md" | "lg" }) {
  const { Icon, colour, ink } = LOOKS[verdict];
  return (
    <Badge
      variant="filled"
      size={size}
      color={colour}
      c={ink}
      miw="max-content"
      leftSection={<Icon size="1.2em" stroke={3} />}
    >
      {text.watch.verdicts[verdict]}
    </Badge>
  );
}
