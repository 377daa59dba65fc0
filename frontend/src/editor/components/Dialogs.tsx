import { Modal } from "@mantine/core";
import { text } from "@/text";
import { useEditorContext, useEditorState } from "./context";
import { HelpSheet } from "./HelpSheet";
import { History } from "./History";

export function Dialogs() {
  const { editor } = useEditorContext();
  const [dialog, sheet] = [useEditorState("dialog"), useEditorState("sheet")];
  if (!dialog) return null;
  return (
    <Modal opened onClose={() => editor.set({ dialog: null })} title={text.editor.commands[dialog]} size={1180}>
      {dialog === "help" ? <HelpSheet /> : sheet && <History sheet={sheet} />}
    </Modal>
  );
}
