import { ActionIcon, Badge, CloseButton, Text } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconChevronLeft, IconChevronRight, IconHistory, IconKeyboard, IconLayoutGrid } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { text } from "@/text";
import css from "../editor.module.css";
import { isGood } from "../saving/changes";
import { CommandButton } from "./CommandButton";
import { useEditorContext, useEditorState } from "./context";
import { SaveState } from "./SaveState";
import { ViewMenu } from "./ViewMenu";

const words = text.editor;

export function Header({ position }: { position: string }) {
  const mayLabel = useEditorState("mayLabel");
  const { name = "", binned } = useEditorState("sheet")?.draft.image ?? {};
  useDocumentTitle(name);
  return (
    <header className={css.header}>
      <Link
        from="/projects/$projectId/images/$imageId"
        to="/projects/$projectId/images"
        search
        title={words.back}
        aria-label={words.back}
      >
        <ActionIcon component="span" size={34} variant="subtle" color="gray" display="flex">
          <IconLayoutGrid size={19} stroke={1.6} />
        </ActionIcon>
      </Link>
      <CommandButton command="previous" icon={IconChevronLeft} />
      <Text size="sm" c="dimmed" miw={64} ta="center" flex="none">
        {position}
      </Text>
      <CommandButton command="next" icon={IconChevronRight} />
      <Text component="h1" size="sm" fw={600} truncate title={name}>
        {name}
      </Text>
      {name && <StateBadge />}
      {binned && (
        <Badge color="red" flex="none">
          {words.binned}
        </Badge>
      )}
      <span style={{ flex: 1 }} />
      {mayLabel ? <SaveState /> : <Badge color="gray">{words.readOnly}</Badge>}
      <ViewMenu />
      <CommandButton command="history" icon={IconHistory} />
      <CommandButton command="help" icon={IconKeyboard} />
      {mayLabel && <CommandButton command="good" variant="default" />}
      {mayLabel && <CommandButton command="confirm" />}
    </header>
  );
}

function StateBadge() {
  const { editor } = useEditorContext();
  const [labels, editable] = [useEditorState("labels"), useEditorState("mayLabel")];
  const state = isGood(labels) ? "good" : labels.labelled ? "labelled" : "unlabelled";
  const undo = state === "good" && editable && (
    <CloseButton
      size="xs"
      c="inherit"
      mr={-6}
      title={words.notGood}
      aria-label={words.notGood}
      onClick={() => editor.change({}, false)}
    />
  );
  return (
    <Badge color={{ good: "teal", labelled: undefined, unlabelled: "gray" }[state]} rightSection={undo} flex="none">
      {words.states[state]}
    </Badge>
  );
}
