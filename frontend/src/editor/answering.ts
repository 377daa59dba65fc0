/** The commands that answer suggestions. */
import type { Context } from "./commands";
import type { Editor } from "./Editor";
import { clamp } from "./geometry/build";
import { accepting, answering, isShape, type Suggestion } from "./suggestions";

const SCORE_STEP = 0.05;

/** Ends the gesture first, which may itself answer a suggestion. */
function chosen(editor: Editor, choose: () => readonly (Suggestion | undefined)[]): Suggestion[] {
  if (!editor.editable) return [];
  editor.interrupt();
  const suggestions = choose().filter((one) => !!one);
  if (!suggestions.length) editor.hint("noSuggestion");
  return suggestions;
}

function accept(editor: Editor, choose: Parameters<typeof chosen>[1]) {
  const suggestions = chosen(editor, choose);
  if (!suggestions.length) return [];
  const { classes, classId } = editor.state;
  if (suggestions.some(({ mark }) => !mark.class_id) && !classes.find(({ id }) => id === classId)?.defect) {
    editor.hint(editor.label ? "needsDefectClass" : "needsClass");
    return [];
  }
  const { change, added } = accepting(editor.state.labels, suggestions, editor.label);
  editor.change(change);
  editor.select([]);
  return added;
}

function dismiss(editor: Editor, choose: Parameters<typeof chosen>[1]): void {
  const suggestions = chosen(editor, choose);
  if (suggestions.length) editor.change(answering(editor.state.labels, suggestions, "dismissed"));
}

/** The next key acts on the current suggestion, so it must be in sight. */
export function revealSuggestion({ editor, view }: Context): void {
  const mark = editor.suggestion?.mark;
  if (mark && isShape(mark)) view.reveal(mark.bbox);
}

function moveBy(context: Context, step: 1 | -1): void {
  const { editor } = context;
  const { shown } = editor.state.open;
  if (!editor.suggestion) return;
  editor.set({ turn: (shown.indexOf(editor.suggestion) + step + shown.length) % shown.length });
  revealSuggestion(context);
}

function slide(editor: Editor, steps: number): void {
  editor.setMinScore(clamp(Math.round(editor.minScore / SCORE_STEP + steps) * SCORE_STEP, 0, 1));
}

export const ANSWERING = {
  accept(context) {
    accept(context.editor, () => [context.editor.suggestion]);
    revealSuggestion(context);
  },
  correct({ editor }) {
    editor.select(accept(editor, () => [editor.suggestion]));
  },
  dismiss(context) {
    dismiss(context.editor, () => [context.editor.suggestion]);
    revealSuggestion(context);
  },
  acceptAll: ({ editor }) => void accept(editor, () => editor.state.open.shown),
  dismissAll: ({ editor }) => dismiss(editor, () => [...editor.state.open.shown, ...editor.state.open.heldBack]),
  nextSuggestion: (context) => moveBy(context, 1),
  previousSuggestion: (context) => moveBy(context, -1),
  moreSuggestions: ({ editor }) => slide(editor, -1),
  fewerSuggestions: ({ editor }) => slide(editor, 1),
} satisfies Record<string, (context: Context) => void>;
