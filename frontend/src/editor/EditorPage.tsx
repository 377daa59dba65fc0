import { useParams } from "@tanstack/react-router";
import { memo, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useClasses, useProject } from "@/app/session";
import { text } from "@/text";
import type { Context } from "./commands";
import { ClassPanel } from "./components/ClassPanel";
import { EditorContext } from "./components/context";
import { Cover } from "./components/Cover";
import { Dialogs } from "./components/Dialogs";
import { Header } from "./components/Header";
import { Hint } from "./components/Hint";
import { News } from "./components/News";
import { Outlining } from "./components/Outlining";
import { Review } from "./components/Review";
import { ShapeList } from "./components/ShapeList";
import { StatusLine } from "./components/StatusLine";
import { Suggestions } from "./components/Suggestions";
import { Toolbar } from "./components/Toolbar";
import { Editor } from "./Editor";
import css from "./editor.module.css";
import { Outliner } from "./Outliner";
import { useOutbox } from "./saving/useOutbox";
import { useKeys } from "./useKeys";
import { ROUTE, useWalk } from "./useWalk";
import { CanvasView } from "./view/CanvasView";
import { Walk } from "./Walk";

export function EditorPage() {
  const { projectId, imageId } = useParams({ from: ROUTE });
  return <Workbench key={projectId} imageId={imageId} />;
}

// These follow the editor's state by themselves, and need not render again with each image's address.
const Parts = {
  Review: memo(Review),
  Toolbar: memo(Toolbar),
  ClassPanel: memo(ClassPanel),
  Suggestions: memo(Suggestions),
  ShapeList: memo(ShapeList),
  StatusLine: memo(StatusLine),
};

function Workbench({ imageId }: { imageId: number }) {
  const [project, classes, outbox] = [useProject(), useClasses(), useOutbox()];
  const searchBox = useRef<HTMLInputElement>(null);
  const [context] = useState((): Context => {
    const editor = new Editor();
    const view = new CanvasView(editor);
    const walk = new Walk(editor, view, outbox);
    const outliner = new Outliner(editor, view, walk);
    return { editor, view, walk, outliner, findClass: () => searchBox.current?.focus() };
  });
  const { editor, view, outliner } = context;

  const mayLabel = project.can("label");
  useLayoutEffect(() => editor.set({ mayLabel }), [editor, mayLabel]);
  useLayoutEffect(() => editor.setClasses(classes), [editor, classes]);
  useEffect(() => view.focus(), [view]);
  useEffect(() => outliner.attach(), [outliner]);
  useKeys(context);
  const position = useWalk(context, imageId);

  return (
    <EditorContext value={context}>
      <div className={css.page}>
        <Header position={position} />
        <Parts.Toolbar />
        <main className={css.stage}>
          <div
            ref={view.attach}
            className={css.canvas}
            tabIndex={0}
            role="application"
            aria-label={text.editor.canvas}
          />
          <Cover />
          <Hint />
          <Outlining />
        </main>
        <Parts.StatusLine />
        <aside className={css.side}>
          <News />
          <Parts.Review />
          <Parts.ClassPanel searchBox={searchBox} />
          <Parts.Suggestions />
          <Parts.ShapeList />
        </aside>
      </div>
      <Dialogs />
    </EditorContext>
  );
}
