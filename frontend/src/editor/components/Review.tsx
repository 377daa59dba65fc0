import { useEffect, useLayoutEffect, useRef, useSyncExternalStore } from "react";
import { ReviewPanel } from "@/teams/ReviewPanel";
import { usePins, useReview, useWorkflow } from "@/teams/workflow";
import css from "../editor.module.css";
import type { Draft } from "../saving/Draft";
import { useEditorContext, useEditorState } from "./context";

/** Joins the image on the screen to the team's review and queues. */
export function Review() {
  const draft = useEditorState("sheet")?.draft;
  return draft && <ImageReview draft={draft} />;
}

/** Keeps an element as high as it was while its content loads, so that the classes below do not jump. */
function useSteadyHeight(content: unknown) {
  const element = useRef<HTMLDivElement>(null);
  const height = useRef(0);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.style.cssText = content || !height.current ? "" : `display: block; min-height: ${height.current}px`;
    if (content) height.current = element.current.offsetHeight;
  }, [content]);
  return element;
}

function ImageReview({ draft }: { draft: Draft }) {
  const { editor, view, walk } = useEditorContext();
  const { id, project } = draft.image;
  const [workflow, pins] = [useWorkflow(project, id), usePins(id)];
  useLayoutEffect(() => void (walk.workflow = workflow));
  useEffect(() => editor.set({ pins }), [editor, pins]);
  const revision = useSyncExternalStore(draft.subscribe, () => draft.state.saved.revision);
  const section = useSteadyHeight(useReview(id));
  const labelled = useSyncExternalStore(draft.subscribe, () => draft.state.labels.labelled);
  return (
    <div ref={section} className={css.section}>
      <ReviewPanel
        imageId={id}
        revision={revision}
        labelled={labelled}
        ensureSaved={walk.ensureSaved}
        mayPass={editor.mayPass}
        pickPlace={editor.pickPlace}
        showPlace={view.centreOn}
        onDone={walk.onward}
      />
    </div>
  );
}
