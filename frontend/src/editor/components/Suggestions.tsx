import { Anchor, Group, Slider, Text, Title } from "@mantine/core";
import { IconTag } from "@tabler/icons-react";
import { memo } from "react";
import { text } from "@/text";
import { percent } from "@/text/format";
import { revealSuggestion } from "../answering";
import css from "../editor.module.css";
import { isShape, NONE_OPEN, type Suggestion } from "../suggestions";
import { suggestedLooks } from "../view/layers";
import { CommandButton } from "./CommandButton";
import { useEditorContext, useEditorState } from "./context";
import { ICONS } from "./icons";

const words = text.editor.suggestions;
/** The list is a window of this many rows that follows the current suggestion. */
const ROWS = 5;

export function Suggestions() {
  const context = useEditorContext();
  const { editor } = context;
  const [open, classes] = [useEditorState("open"), useEditorState("classes")];
  useEditorState("turn");
  if (open === NONE_OPEN) return null;
  const { shown, heldBack, doubtful } = open;
  const current = editor.suggestion;
  const first = Math.max(Math.min(shown.indexOf(current as Suggestion) - 2, shown.length - ROWS), 0);
  const lookOf = suggestedLooks(classes);
  const choose = (turn: number) => {
    editor.set({ turn });
    revealSuggestion(context);
  };
  return (
    <section className={css.section} aria-label={words.title}>
      <Group justify="space-between" wrap="nowrap" gap="xs">
        <Title order={2} fz="sm" flex="none">
          {words.title} <span className={css.detail}>{shown.length || ""}</span>
        </Title>
        <span className={`${css.name} ${css.detail}`} style={{ textAlign: "right" }}>
          {(current ?? heldBack[0] ?? doubtful[0])?.by}
        </span>
      </Group>
      {[shown, heldBack, doubtful].some((some) => some[0]?.mark.score !== undefined) && <ScoreSlider />}
      {shown.length + heldBack.length > 0 && <Answers none={!current} />}
      <div role="list">
        {shown.slice(first, first + ROWS).map((one, row) => {
          const { mark } = one;
          const [Icon, { name, colour }] = [isShape(mark) ? ICONS[mark.kind] : IconTag, lookOf(mark)];
          return (
            <div key={row} role="listitem" className={css.row} data-chosen={one === current || undefined}>
              <button aria-pressed={one === current} onClick={() => choose(first + row)}>
                <Icon size={15} stroke={2.4} color={colour} />
                <span className={css.name}>{name}</span>
                <span className={css.detail}>{isShape(mark) ? one.replaces[0] && words.replaces : words.tag}</span>
              </button>
            </div>
          );
        })}
      </div>
      {heldBack.length + doubtful.length > 0 && (
        <Text size="xs" c={heldBack.length ? "orange" : "dimmed"}>
          {heldBack.length ? words.heldBack(heldBack.length) : words.doubtful(doubtful.length)}
        </Text>
      )}
    </section>
  );
}

const Answers = memo(({ none }: { none: boolean }) => (
  <div className={css.answers}>
    <CommandButton command="accept" variant="light" disabled={none} />
    <CommandButton command="acceptAll" variant="light" disabled={none} />
    <CommandButton command="dismiss" variant="default" disabled={none} />
    <CommandButton command="dismissAll" variant="default" />
  </div>
));

function ScoreSlider() {
  const { editor } = useEditorContext();
  const moved = useEditorState("minScore") !== null;
  return (
    <Group gap={8} wrap="nowrap" className={css.detail}>
      {words.from}
      <Slider
        flex={1}
        size="sm"
        max={1}
        step={0.01}
        label={null}
        thumbLabel={words.minScore}
        value={editor.minScore}
        onChange={(score) => editor.setMinScore(score)}
      />
      {moved ? percent(editor.minScore) : words.own}
      {moved && (
        <Anchor component="button" size="xs" onClick={() => editor.setMinScore(null)}>
          {words.reset}
        </Anchor>
      )}
    </Group>
  );
}
