import { Alert, Button, Paper, Text } from "@mantine/core";
import { useEffect } from "react";
import { text } from "@/text";
import css from "../editor.module.css";
import type { Draft } from "../saving/Draft";
import { useStore } from "../useStore";
import { useEditorContext, useEditorState } from "./context";

const HINT_MS = 4000;
const words = text.editor.news;

/** Messages over the image. */
export function Notices() {
  const { editor, findClass } = useEditorContext();
  const [hint, draft] = [useEditorState("hint"), useEditorState("sheet")?.draft];
  useEffect(() => {
    if (!hint) return;
    if (hint.name === "needsClass") findClass();
    const timer = setTimeout(() => editor.set({ hint: null }), HINT_MS);
    return () => clearTimeout(timer);
  }, [editor, findClass, hint]);
  return (
    <div className={css.notices}>
      {draft && <News draft={draft} />}
      {hint && (
        <Paper role="alert" shadow="md" px="md" py="xs" mx="auto">
          {text.editor.hints[hint.name]}
        </Paper>
      )}
    </div>
  );
}

/** What others did to the image, or to its classes, while it was open. */
function News({ draft }: { draft: Draft }) {
  const { editor } = useEditorContext();
  const [news, merges, failure] = [useStore(draft, "news"), useStore(draft, "merges"), useStore(draft, "failure")];
  const total = (part: "added" | "removed") =>
    news.reduce((sum, { shapes, tags }) => sum + shapes[part].length + tags[part].length, 0);
  if (failure?.kind === "serverFault") {
    return (
      <Paper shadow="md">
        <Alert color="orange" title={text.editor.saving.serverFault}>
          {failure.message}
        </Alert>
      </Paper>
    );
  }
  if (!news.length && !merges.length) return null;
  return (
    <Paper shadow="md">
      <Alert
        color="yellow"
        title={news.length ? words.title : words.mergedTitle}
        withCloseButton
        closeButtonLabel={words.dismiss}
        onClose={() => draft.dismissNews()}
      >
        {merges.map(([from, into]) => (
          <Text key={from} size="sm">
            {words.merged(from, into)}
          </Text>
        ))}
        {news.length > 0 && (
          <>
            <Text size="sm">
              {news.some(({ good }) => good) ? words.good : words.counts(total("added"), total("removed"))} {words.kept}
            </Text>
            <Button size="compact-sm" variant="default" mt="xs" onClick={() => editor.set({ dialog: "history" })}>
              {text.editor.commands.history}
            </Button>
          </>
        )}
      </Alert>
    </Paper>
  );
}
