import { Group, Slider } from "@mantine/core";
import { IconMaximize, IconZoomIn, IconZoomOut } from "@tabler/icons-react";
import { useSyncExternalStore } from "react";
import { text } from "@/text";
import { percent } from "@/text/format";
import { LARGEST_BRUSH } from "../commands";
import css from "../editor.module.css";
import { TOOLS } from "../tools";
import { useStore } from "../useStore";
import type { Picture } from "../view/Picture";
import { CommandButton } from "./CommandButton";
import { useEditorContext, useEditorState } from "./context";

const words = text.editor;

export function StatusLine() {
  const { editor } = useEditorContext();
  const tool = useSyncExternalStore(editor.subscribe, () => editor.tool);
  const [picking, keyboardPointer] = [useEditorState("picking"), useEditorState("keyboardPointer")];
  const picture = useEditorState("sheet")?.picture;
  return (
    <footer className={css.status}>
      {TOOLS[tool].round && <BrushSize />}
      <span className={`${css.name} ${css.detail}`}>
        {words.usage[picking ? "picking" : keyboardPointer ? "keyboardPointer" : tool]}
      </span>
      {picture && <Readout picture={picture} />}
      <Group gap={2} wrap="nowrap">
        <CommandButton command="zoomOut" icon={IconZoomOut} tip="top" />
        <Zoom />
        <CommandButton command="zoomIn" icon={IconZoomIn} tip="top" />
        <CommandButton command="fit" icon={IconMaximize} tip="top" />
      </Group>
    </footer>
  );
}

const Zoom = () => <span style={{ width: 46, textAlign: "center" }}>{percent(useEditorState("scale"))}</span>;

/** The pixel under the pointer, or else the image's size. */
function Readout({ picture }: { picture: Picture }) {
  const pointer = useEditorState("pointer");
  useStore(picture, "arrived");
  const value = pointer && picture.valueAt(pointer);
  if (!pointer || !value) return <span className={css.detail}>{words.view.size(...picture.size, picture.depth)}</span>;
  return (
    <span>
      {pointer.map(Math.floor).join(", ")}: <b title={words.view.value}>{value.join(" ")}</b>
    </span>
  );
}

/** The scale is logarithmic, since one pixel matters to a small brush. */
function BrushSize() {
  const { editor } = useEditorContext();
  const brush = useEditorState("brush");
  const resize = (level: number) => editor.set({ brush: Math.min(Math.round(2 ** level), LARGEST_BRUSH) });
  return (
    <Group gap={8} wrap="nowrap">
      {words.brushSize}
      <Slider
        w={110}
        size="xs"
        min={0}
        max={Math.log2(LARGEST_BRUSH)}
        step={0.1}
        label={null}
        thumbLabel={words.brushSize}
        value={Math.log2(brush)}
        onChange={resize}
      />
      <b style={{ width: "3ch" }}>{brush}</b>
    </Group>
  );
}
