import { Alert, Button, Text } from "@mantine/core";
import { text } from "@/text";
import css from "../editor.module.css";
import type { Draft } from "../saving/Draft";
import { useStore } from "../useStore";
import { useEditorContext, useEditorState } from "./context";

const words = text.editor.news;

/** What others did to the image or its classes while it was open. It stands beside the image, to hide no shape. */
export function News() {
  const draft = useEditorState("sheet")?.draft;
  return draft && <DraftNews draft={draft} />;
}

function DraftNews({ draft }: { draft: Draft }) {
  const { editor } = useEditorContext();
  const [news, merges, failure] = [useStore(draft, "news"), useStore(draft, "merges"), useStore(draft, "failure")];
  const total = (part: "added" | "removed") =>
    news.reduce((sum, { shapes, tags }) => sum + shapes[part].length + tags[part].length, 0);
  if (failure?.kind === "serverFault") {
    return (
      <div className={css.section}>
        <Alert p="xs" color="orange" title={text.editor.saving.serverFault}>
          {failure.message}
        </Alert>
      </div>
    );
  }
  if (!news.length && !merges.length) return null;
  return (
    <div className={css.section}>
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
    </div>
  );
}
