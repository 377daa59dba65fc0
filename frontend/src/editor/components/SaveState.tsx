import { Group, Text } from "@mantine/core";
import { IconCloudCheck, IconCloudOff, IconCloudUp } from "@tabler/icons-react";
import { text } from "@/text";
import { useOutbox } from "../saving/useOutbox";
import { useStore } from "../useStore";

const words = text.editor.saving;

/** Of all images, not only the one on the screen. */
export function SaveState() {
  const outbox = useOutbox();
  const [waiting, failure, atRisk] = [
    useStore(outbox, "waiting"),
    useStore(outbox, "failure"),
    useStore(outbox, "atRisk"),
  ];
  const state = failure ? (atRisk ? "atRisk" : failure.kind) : waiting.length ? "saving" : "saved";
  const Icon = failure ? IconCloudOff : waiting.length ? IconCloudUp : IconCloudCheck;
  const colour = failure ? `var(--mantine-color-${atRisk || state === "refused" ? "red" : "orange"}-text)` : "dimmed";
  const detail = failure ? `${failure.message} ${words.detail(waiting.length)}` : undefined;
  return (
    <Group
      role="status"
      data-save-state={state}
      title={detail}
      gap={5}
      wrap="nowrap"
      c={colour}
      miw={84}
      px={6}
      flex="none"
    >
      <Icon size={18} stroke={1.6} />
      <Text size="sm" fw={failure ? 600 : 400}>
        {words[state]}
      </Text>
    </Group>
  );
}
