import { Loader } from "@mantine/core";
import { IconPhotoOff } from "@tabler/icons-react";
import { useSyncExternalStore } from "react";
import { EmptyState } from "@/components/EmptyState";
import { text } from "@/text";
import css from "../editor.module.css";
import { useEditorContext, useEditorState } from "./context";

/** Lies over the last image while the next is on its way. */
export function Cover() {
  const { editor } = useEditorContext();
  const [loading, problem] = [useSyncExternalStore(editor.subscribe, () => editor.loading), useEditorState("problem")];
  if (!loading) return null;
  const hint = problem?.kind === "refused" ? problem.message : `${problem?.message} ${text.editor.retrying}`;
  return (
    <div className={css.cover}>
      {problem ? (
        <EmptyState icon={IconPhotoOff} title={text.editor.cannotOpen} hint={hint} />
      ) : (
        <Loader size="sm" aria-label={text.app.loading} />
      )}
    </div>
  );
}
