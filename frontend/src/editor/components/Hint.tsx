import { Paper } from "@mantine/core";
import { useEffect } from "react";
import { text } from "@/text";
import css from "../editor.module.css";
import { useEditorContext, useEditorState } from "./context";

const HINT_MS = 4000;

/** A passing message over the image. */
export function Hint() {
  const { editor, findClass } = useEditorContext();
  const hint = useEditorState("hint");
  useEffect(() => {
    if (!hint) return;
    if (hint.name === "needsClass") findClass();
    const timer = setTimeout(() => editor.set({ hint: null }), HINT_MS);
    return () => clearTimeout(timer);
  }, [editor, findClass, hint]);
  return (
    hint && (
      <Paper role="alert" className={css.hint} shadow="md" px="md" py="xs">
        {text.editor.hints[hint.name]}
      </Paper>
    )
  );
}
