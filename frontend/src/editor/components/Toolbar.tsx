import { Divider } from "@mantine/core";
import { IconArrowBackUp, IconArrowForwardUp, IconClipboardCopy, IconCopy, IconTrash } from "@tabler/icons-react";
import css from "../editor.module.css";
import { TOOL_NAMES } from "../tools";
import { CommandButton } from "./CommandButton";
import { useEditorState } from "./context";
import { ICONS } from "./icons";

export function Toolbar() {
  const [tool, selected, sheet] = [useEditorState("tool"), useEditorState("selected"), useEditorState("sheet")];
  // The undo history changes whenever the labels do.
  useEditorState("labels");
  const mayLabel = useEditorState("mayLabel");
  const history = sheet?.draft.history;
  return (
    <div className={css.tools} role="toolbar" aria-orientation="vertical">
      {(mayLabel ? TOOL_NAMES : (["pan"] as const)).map((name) => (
        <CommandButton key={name} command={name} icon={ICONS[name]} active={name === tool || !mayLabel} tip="right" />
      ))}
      {mayLabel && (
        <>
          <Divider w={26} my={4} />
          <CommandButton command="undo" icon={IconArrowBackUp} disabled={!history?.can("undo")} tip="right" />
          <CommandButton command="redo" icon={IconArrowForwardUp} disabled={!history?.can("redo")} tip="right" />
          <CommandButton command="duplicate" icon={IconCopy} disabled={!selected.length} tip="right" />
          <CommandButton command="copyPrevious" icon={IconClipboardCopy} tip="right" />
          <CommandButton command="remove" icon={IconTrash} disabled={!selected.length} tip="right" />
        </>
      )}
    </div>
  );
}
