import { Button, Loader, Paper, Text } from "@mantine/core";
import { text } from "@/text";
import { COMMANDS } from "../commands";
import css from "../editor.module.css";
import { useStore } from "../useStore";
import { useEditorContext } from "./context";

const words = text.editor.outlining;

/** How the wand or click-to-mask is getting on. */
export function Outlining() {
  const context = useEditorContext();
  const [status, note] = [useStore(context.outliner, "status"), useStore(context.outliner, "note")];
  if (status === "idle") return null;
  return (
    <Paper role="status" data-outlining={status} className={css.outlining} shadow="md" px="sm" py={6}>
      {["preparing", "asking", "waiting", "refining"].includes(status) && <Loader size={14} flex="none" />}
      <Text size="sm" c={status === "failed" ? "red" : undefined}>
        {words[status]} {note}
      </Text>
      {(status === "found" || status === "refining") && (
        <Button size="compact-xs" flex="none" onClick={() => COMMANDS.confirm(context)}>
          {words.keep}
        </Button>
      )}
    </Paper>
  );
}
