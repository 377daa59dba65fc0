import { Group, Pill, Text, Title } from "@mantine/core";
import { IconEyeOff, IconLock } from "@tabler/icons-react";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, type MouseEvent } from "react";
import type { Origin, Shape } from "@/shapes/types";
import { text } from "@/text";
import { percent } from "@/text/format";
import css from "../editor.module.css";
import { extent } from "../geometry/build";
import { toggled } from "../tools/select";
import { looks } from "../view/layers";
import { useEditorContext, useEditorState } from "./context";
import { ICONS } from "./icons";

const words = text.editor.shapes;
const ROW_HEIGHT = 28;

const originOf = ({ by, score, corrected }: Origin) =>
  words.origin(score === undefined ? by : `${by} (${percent(score)})`, corrected);

export function ShapeList() {
  const { editor } = useEditorContext();
  const [{ shapes, tags }, selected] = [useEditorState("labels"), useEditorState("selected")];
  const [lookOf, editable] = [looks(useEditorState("classes")), useEditorState("mayLabel")];
  const opened = useEditorState("sheet") !== null;
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: shapes.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
  });
  const latest = shapes.indexOf(selected.at(-1) as Shape);
  useEffect(() => {
    if (latest >= 0) rows.scrollToIndex(latest);
  }, [rows, latest]);

  return (
    <section className={css.section} style={{ flex: "1 0 150px", minHeight: 0, border: 0 }} aria-label={words.title}>
      <Title order={2} fz="sm">
        {words.title} <span className={css.detail}>{shapes.length || ""}</span>
      </Title>
      {tags.length > 0 && (
        <Group gap={4}>
          <span className={css.detail}>{words.tags}</span>
          {tags.map((tag) => (
            <Pill key={tag.class_id} withRemoveButton={editable} onRemove={() => editor.toggleTag(tag)}>
              {lookOf(tag).name}
            </Pill>
          ))}
        </Group>
      )}
      {opened && !shapes.length && !tags.length && (
        <Text size="xs" c="dimmed">
          {words.none}
        </Text>
      )}
      <div ref={scroller} style={{ flex: 1, overflowY: "auto", contain: "strict" }}>
        <div
          role="list"
          style={{ boxSizing: "border-box", height: rows.getTotalSize(), paddingTop: rows.getVirtualItems()[0]?.start }}
        >
          {rows.getVirtualItems().map(({ index }) => {
            const shape = shapes[index] as Shape;
            return <ShapeRow key={index} shape={shape} chosen={selected.includes(shape)} {...lookOf(shape)} />;
          })}
        </div>
      </div>
    </section>
  );
}

function ShapeRow({ shape, chosen, name, colour }: { shape: Shape; chosen: boolean; name: string; colour: string }) {
  const { editor, view } = useEditorContext();
  const [hidden, locked] = [useEditorState("hidden").includes(shape), useEditorState("locked").includes(shape)];
  const [Icon, { origin }] = [ICONS[shape.kind], shape];
  const [width, height] = extent(shape.bbox).map((side) => String(Math.round(side))) as [string, string];

  function select({ shiftKey, ctrlKey, metaKey }: MouseEvent) {
    view.reveal(shape.bbox);
    if (hidden || locked) return;
    editor.interrupt();
    editor.select(shiftKey || ctrlKey || metaKey ? toggled(editor.state.selected, shape) : [shape]);
  }
  const hover = (over?: Shape) => editor.state.gesture.next || editor.set({ gesture: { hover: over } });
  const { hide, lock } = text.editor.commands;
  return (
    <div
      role="listitem"
      className={css.row}
      data-chosen={chosen || undefined}
      onMouseEnter={() => hover(shape)}
      onMouseLeave={() => hover()}
    >
      <button
        aria-pressed={chosen}
        title={origin && originOf(origin)}
        onClick={select}
        onDoubleClick={() => view.zoomTo(shape.bbox)}
      >
        <Icon size={15} stroke={2.4} color={colour} aria-label={text.editor.kinds[shape.kind]} />
        <span className={css.name}>{name}</span>
        {shape.kind !== "point" && <span className={css.detail}>{words.size(width, height)}</span>}
      </button>
      <button aria-pressed={hidden} aria-label={hide} title={hide} onClick={() => editor.toggle("hidden", [shape])}>
        <IconEyeOff size={15} />
      </button>
      <button aria-pressed={locked} aria-label={lock} title={lock} onClick={() => editor.toggle("locked", [shape])}>
        <IconLock size={15} />
      </button>
    </div>
  );
}
