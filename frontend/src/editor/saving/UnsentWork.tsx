import { Affix, Alert, Button, Group, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useParams } from "@tanstack/react-router";
import { useEffect } from "react";
import { TextLink } from "@/components/links";
import { text } from "@/text";
import { useStore } from "../useStore";
import type { Refused } from "./Outbox";
import { useOutbox } from "./useOutbox";

const words = text.editor.unsent;

/** On every page: sends what the editor could not, and says so when the user should know. */
export function UnsentWork() {
  const outbox = useOutbox();
  const [failure, waiting] = [useStore(outbox, "failure"), useStore(outbox, "waiting")];
  const [refused, recovered] = [useStore(outbox, "refused"), useStore(outbox, "recovered")];
  const { imageId } = useParams({ strict: false });
  const collided = useStore(outbox, "collided").filter(({ image }) => image.id !== imageId);
  useEffect(() => {
    if (recovered) notifications.show({ id: "recovered", message: words.recovered });
  }, [recovered]);

  const delayed = failure && failure.kind !== "refused" && !imageId;
  if (!delayed && !refused.length && !collided.length) return null;
  return (
    <Affix position={{ bottom: 40, left: 60 }} w={420} bg="var(--mantine-color-body)" bdrs="md">
      <Stack gap={4} mah="60vh" style={{ overflowY: "auto" }}>
        {delayed && <Alert color="yellow">{words.waiting(waiting.length)}</Alert>}
        {collided.map((draft) => (
          <Alert
            key={draft.image.id}
            color="yellow"
            withCloseButton
            closeButtonLabel={text.editor.news.dismiss}
            onClose={() => draft.dismissNews()}
          >
            {words.collided}{" "}
            <TextLink
              to="/projects/$projectId/images/$imageId"
              params={{ projectId: draft.image.project, imageId: draft.image.id }}
            >
              {draft.image.name}
            </TextLink>
          </Alert>
        ))}
        {refused.map((work) => (
          <RefusedWork key={work.key} work={work} />
        ))}
      </Stack>
    </Affix>
  );
}

function RefusedWork({ work: { kept, reason, retry, discard } }: { work: Refused }) {
  const file = `data:application/json,${encodeURIComponent(JSON.stringify(kept))}`;
  return (
    <Alert color="red" title={words.refused(kept.image.name)}>
      <Text size="sm">
        {reason} {words.advice}
      </Text>
      <Group gap="xs" mt="xs">
        <Button size="compact-sm" variant="default" onClick={retry}>
          {text.app.tryAgain}
        </Button>
        <Button size="compact-sm" variant="default" component="a" href={file} download={`unsent-${kept.image.id}.json`}>
          {words.download}
        </Button>
        <Button size="compact-sm" variant="subtle" color="red" onClick={() => confirm(words.sure) && discard()}>
          {words.discard}
        </Button>
      </Group>
    </Alert>
  );
}
