import { ActionIcon, Anchor, Box, Group, Paper, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { api, at, type Schemas } from "@/api/client";
import type { Point } from "@/shapes/types";
import { text } from "@/text";
import { moment } from "@/text/format";
import { CommentForm } from "./CommentForm";
import { changesReview, pinsOf } from "./workflow";

const words = text.teams.review;

function Remark({ author, created, text: said }: Schemas["Answer"]) {
  return (
    <Box miw={0}>
      <Text size="xs" c="dimmed" truncate>
        <b>{author ?? text.teams.formerMember}</b> · {moment(created)}
      </Text>
      <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {said}
      </Text>
    </Box>
  );
}

type ThreadProps = { thread: Schemas["Thread"]; pin: number; writable: boolean; onShow: () => void };

function Thread({ thread, pin, writable, onShow }: ThreadProps) {
  const [answering, form] = useDisclosure();
  const answer = api.useMutation("post", "/api/comments/{id}/answers/", { ...changesReview, onSuccess: form.close });
  const resolve = api.useMutation("put", "/api/comments/{id}/resolution/", changesReview);
  const toggle = () => resolve.mutate({ ...at(thread.id), body: { resolved: !thread.resolved } });
  return (
    <Paper withBorder p={8} opacity={thread.resolved ? 0.7 : 1} component="article">
      <Stack gap={6}>
        <Group gap={8} wrap="nowrap" align="flex-start">
          {pin > 0 && (
            <ActionIcon size={22} radius="xl" color="orange" fz="xs" aria-label={words.showPin(pin)} onClick={onShow}>
              {pin}
            </ActionIcon>
          )}
          <Remark {...thread} />
        </Group>
        {thread.answers.map((remark) => (
          <Box key={remark.id} pl={8} style={{ borderLeft: "2px solid var(--mantine-color-default-border)" }}>
            <Remark {...remark} />
          </Box>
        ))}
        {answering && (
          <CommentForm
            label={words.answer}
            action={words.post}
            busy={answer.isPending}
            onSubmit={(body) => answer.mutate({ ...at(thread.id), body })}
            onCancel={form.close}
          />
        )}
        {writable && !answering && (
          <Group gap="sm">
            <Anchor component="button" size="xs" onClick={form.open}>
              {words.answer}
            </Anchor>
            <Anchor component="button" size="xs" onClick={toggle}>
              {thread.resolved ? words.reopen : words.resolve}
            </Anchor>
          </Group>
        )}
      </Stack>
    </Paper>
  );
}

type Props = { threads: readonly Schemas["Thread"][]; writable: boolean; showPlace: (place: Point) => void };

export function Threads({ threads, writable, showPlace }: Props) {
  const [all, { toggle }] = useDisclosure();
  const pins = pinsOf(threads);
  const resolved = threads.filter((thread) => thread.resolved).length;
  if (!threads.length) return null;
  return (
    <Stack gap={6} mah="40vh" style={{ overflowY: "auto" }}>
      {threads
        .filter((thread) => all || !thread.resolved)
        .map((thread) => {
          const index = pins.findIndex(({ id }) => id === thread.id);
          const show = () => pins[index] && showPlace(pins[index].at);
          return <Thread key={thread.id} thread={thread} pin={index + 1} writable={writable} onShow={show} />;
        })}
      {resolved > 0 && (
        <Anchor component="button" size="xs" c="dimmed" ta="left" onClick={toggle}>
          {all ? words.hideResolved : words.showResolved(resolved)}
        </Anchor>
      )}
    </Stack>
  );
}
