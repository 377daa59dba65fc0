import { Badge, Button, Group, NavLink, Stack, Text } from "@mantine/core";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, cursorOf, dataOf, type Schemas } from "@/api/client";
import { coloursOf, Overlay, thumbnailUrl } from "@/components/Overlay";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { moment } from "@/text/format";
import type { Sheet } from "../Editor";
import { isGood } from "../saving/changes";
import { useStore } from "../useStore";
import { useEditorContext, useEditorState } from "./context";

const words = text.editor.history;

function summary({ labelled, marks, origin }: Schemas["Revision"]): string {
  const state = marks ? words.marks(marks) : text.editor.states[labelled ? "good" : "unlabelled"];
  return [state, words.origins[origin]].filter(Boolean).join(", ");
}

/** Every save of the image, with a picture of the chosen one. */
export function History({ sheet }: { sheet: Sheet }) {
  const { id } = sheet.draft.image;
  const { revision } = useStore(sheet.draft, "saved");
  const [number, setNumber] = useState(revision);
  const pages = useInfiniteQuery({
    queryKey: ["revisions", id, revision],
    queryFn: ({ pageParam: cursor }) =>
      dataOf(client.GET("/api/images/{id}/revisions/", { params: { path: { id }, query: { cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => cursorOf(next),
  });
  if (!pages.data) return pages.error ? <Refusal error={pages.error} /> : <Waiting />;
  const revisions = pages.data.pages.flatMap(({ results }) => results);
  if (!revisions[0]) return <Text size="sm">{words.none}</Text>;
  return (
    <Group align="start" wrap="nowrap">
      <Stack gap={0} w={300} h="60vh" flex="none" style={{ overflowY: "auto" }}>
        {revisions.map((entry) => (
          <NavLink
            key={entry.number}
            component="button"
            bdrs="md"
            flex="none"
            active={entry.number === number}
            onClick={() => setNumber(entry.number)}
            label={words.save(entry.number, summary(entry))}
            description={`${entry.author ?? words.nobody}, ${moment(entry.created)}`}
            rightSection={entry.number === revision && <Badge>{words.current}</Badge>}
          />
        ))}
        {pages.hasNextPage && (
          <Button
            variant="subtle"
            flex="none"
            loading={pages.isFetchingNextPage}
            onClick={() => void pages.fetchNextPage()}
          >
            {words.older}
          </Button>
        )}
      </Stack>
      <Preview sheet={sheet} number={number || revisions[0].number} current={revision} />
    </Group>
  );
}

function Preview({ sheet: { draft, picture }, number, current }: { sheet: Sheet; number: number; current: number }) {
  const { editor } = useEditorContext();
  const [classes, editable] = [useEditorState("classes"), useEditorState("mayLabel")];
  const params = { path: { id: draft.image.id, number } };
  const { data, error } = api.useQuery(
    "get",
    "/api/images/{id}/revisions/{number}/",
    { params },
    { placeholderData: keepPreviousData },
  );
  if (!data) return <Refusal error={error} />;
  const { shapes, tags, attributes } = data;
  const restore = () => {
    editor.change({ shapes, tags, attributes }, isGood(data));
    editor.set({ dialog: null });
  };
  return (
    <Stack flex={1} miw={0} h="60vh" gap="xs">
      <Overlay
        src={thumbnailUrl(draft.image)}
        alt={draft.image.name}
        size={picture.size}
        shapes={shapes}
        colourOf={coloursOf(classes)}
        captions
        style={{ flex: 1, aspectRatio: "auto" }}
      />
      {tags.length > 0 && (
        <Text size="sm">{`${text.editor.shapes.tags}: ${tags.map((tag) => tag.class).join(", ")}`}</Text>
      )}
      {editable && (
        <Group justify="space-between">
          <Text size="sm" c="dimmed">
            {words.note}
          </Text>
          <Button disabled={number === current || data.revision !== number} onClick={restore}>
            {words.restore}
          </Button>
        </Group>
      )}
    </Stack>
  );
}
