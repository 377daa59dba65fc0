import { useEffect, useLayoutEffect, useSyncExternalStore } from "react";
import { ReviewPanel } from "@/teams/ReviewPanel";
import { usePins, useWorkflow } from "@/teams/workflow";
import css from "../editor.module.css";
import type { Draft } from "../saving/Draft";
import { useEditorContext, useEditorState } from "./context";

/** Joins the image on the screen to the team's review and queues. */
export function Review() {
  const draft = useEditorState("sheet")?.draft;
  return draft && <ImageReview draft={draft} />;
}

function ImageReview({ draft }: { draft: Draft }) {
  const { editor, view, walk } = useEditorContext();
  const { id, project } = draft.image;
  const [workflow, pins] = [useWorkflow(project, id), usePins(id)];
  useLayoutEffect(() => void (walk.workflow = workflow));
  useEffect(() => editor.set({ pins }), [editor, pins]);
  const revision = useSyncExternalStore(draft.subscribe, () => draft.state.saved.revision);
  const labelled = useSyncExternalStore(draft.subscribe, () => draft.state.labels.labelled);
  return (
    <div className={css.section}>
      <ReviewPanel
        imageId={id}
        revision={revision}
        labelled={labelled}
        ensureSaved={walk.ensureSaved}
        pickPlace={editor.pickPlace}
        showPlace={view.centreOn}
        onDone={walk.onward}
      />
    </div>
  );
}
