/** Everything that a key or a button can do. */
import type { Point, Shape } from "@/shapes/types";
import { ANSWERING } from "./answering";
import type { Editor } from "./Editor";
import { allowedMove, boundsOf, clamp, encloses, overlap, translate } from "./geometry/build";
import { handleAt } from "./geometry/handles";
import type { Outliner } from "./Outliner";
import { preferences } from "./preferences";
import { keyOf } from "./saving/changes";
import { TOOL_NAMES, type ToolName } from "./tools";
import { replacement } from "./tools/machine";
import { movement } from "./tools/select";
import type { CanvasView } from "./view/CanvasView";
import type { Tone } from "./view/tone";
import type { Walk } from "./Walk";

export type Context = { editor: Editor; view: CanvasView; walk: Walk; outliner: Outliner; findClass(): void };
type Command = (context: Context) => void;

export const LARGEST_BRUSH = 500;
/** How far a duplicate lies from its original, in screen pixels. */
const DUPLICATE_SHIFT = 16;

const resizeBrush = (editor: Editor, factor: number, round: (size: number) => number) =>
  editor.set({ brush: clamp(round(editor.state.brush * factor), 1, LARGEST_BRUSH) });

const adjust = (editor: Editor, tone: Partial<Tone>) => editor.set({ tone: { ...editor.state.tone, ...tone } });

function addNew(editor: Editor, shapes: readonly Shape[]): boolean {
  const present = new Set(editor.state.labels.shapes.map(keyOf));
  const add = shapes.filter((shape) => !present.has(keyOf(shape))).map((shape) => ({ ...shape, origin: undefined }));
  editor.interrupt();
  if (add.length) editor.commit({ remove: [], add }, add);
  return add.length > 0;
}

function selectBeside({ editor, view }: Context, step: 1 | -1): void {
  editor.interrupt();
  const { reachable } = editor;
  const index = reachable.indexOf(editor.state.selected[0] as Shape);
  const shape = reachable.at(index < 0 ? Math.min(step, 0) : (index + step) % reachable.length);
  if (!shape) return;
  editor.select([shape]);
  view.reveal(shape.bbox);
}

/** With the keyboard's pointer, Enter presses, and releases a drag. A vertex takes both at once. */
function click(editor: Editor, at: Point): void {
  const { next, preview } = editor.state.gesture;
  if (next && !preview?.line && !preview?.waits) return editor.point({ type: "up", at });
  editor.point({ type: "down", at });
  if (editor.state.gesture.preview?.line) editor.point({ type: "up", at });
}

const tools = Object.fromEntries(
  TOOL_NAMES.map((name): [ToolName, Command] => [name, ({ editor }) => editor.take(name)]),
);

const commands = {
  ...(tools as Record<ToolName, Command>),
  ...ANSWERING,
  smallerBrush: ({ editor }) => resizeBrush(editor, 0.8, Math.floor),
  largerBrush: ({ editor }) => resizeBrush(editor, 1.25, Math.ceil),
  keyboardPointer({ editor, view }) {
    editor.set({ keyboardPointer: !editor.state.keyboardPointer });
    if (editor.state.keyboardPointer) view.movePointer([0, 0]);
  },
  finish({ editor }) {
    const { keyboardPointer, pointer, gesture } = editor.state;
    if (keyboardPointer && pointer) click(editor, pointer);
    else if (gesture.next) editor.input({ type: "finish" });
    else editor.select([]);
  },
  cancel({ editor }) {
    const { gesture, selected, picking, keyboardPointer } = editor.state;
    if (gesture.next) editor.set({ gesture: {} });
    else if (picking) editor.interrupt();
    else if (keyboardPointer && !selected.length) editor.set({ keyboardPointer: false });
    else editor.select([]);
  },

  remove({ editor }) {
    const { gesture, selected } = editor.state;
    if (gesture.next) editor.input({ type: "back" });
    else editor.commit({ remove: selected, add: [] });
  },
  removeVertex({ editor }) {
    const { selected, pointer, gesture } = editor.state;
    const [shape] = selected;
    const rest = shape && pointer && !gesture.next && handleAt(shape, pointer, editor.reach)?.without?.();
    const edit = rest && replacement(shape, rest);
    if (edit) editor.commit(edit, edit.add);
  },
  duplicate({ editor }) {
    const { selected, scale } = editor.state;
    const shift = Math.ceil(DUPLICATE_SHIFT / scale);
    const [forth, back] = [shift, -shift].map((by) => allowedMove(selected, [by, by], editor.size)) as [Point, Point];
    addNew(
      editor,
      selected.map((shape) => translate(shape, forth.some(Boolean) ? forth : back)),
    );
  },
  async copyPrevious({ editor, walk }) {
    const { sheet } = editor.state;
    const shapes = (await walk.previousShapes()).filter(({ bbox, kind }) =>
      (kind === "mask" ? encloses : overlap)([0, 0, ...editor.size], bbox),
    );
    if (editor.state.sheet === sheet && !addNew(editor, shapes)) editor.hint("nothingToCopy");
  },
  undo({ editor }) {
    if (editor.state.gesture.next) editor.input({ type: "back" });
    else editor.step("undo");
  },
  redo: ({ editor }) => editor.step("redo"),
  selectAll: ({ editor }) => editor.select(editor.reachable),
  selectNext: (context) => selectBeside(context, 1),
  selectPrevious: (context) => selectBeside(context, -1),
  hide: ({ editor }) => editor.toggle("hidden", editor.state.selected),
  lock: ({ editor }) => editor.toggle("locked", editor.state.selected),
  release: ({ editor }) => editor.set({ hidden: [], locked: [] }),

  findClass: ({ findClass }) => findClass(),
  tag: ({ editor }) => (editor.label ? editor.toggleTag(editor.label) : editor.hint("needsClass")),
  good({ editor, walk }) {
    if (editor.state.gesture.preview?.prompt) return editor.hint("maskNotKept");
    editor.interrupt();
    if (!editor.editable) return;
    if (editor.hasDefect) return editor.hint("notGood");
    if (editor.mustAnswer()) return;
    const { labelled } = editor.state.labels;
    editor.change({}, true);
    void walk.confirm(() => labelled || editor.change({}, false));
  },
  confirm({ editor, walk }) {
    const { gesture, labels } = editor.state;
    if (gesture.next) editor.input({ type: "finish" });
    else if (!editor.editable || editor.mustAnswer()) return;
    else if (labels.labelled) void walk.confirm();
    else editor.hint("nothingToConfirm");
  },
  previous: ({ walk }) => walk.go("previous"),
  next: ({ walk }) => walk.go("next"),

  zoomIn: ({ view }) => view.zoomBy(Math.SQRT2),
  zoomOut: ({ view }) => view.zoomBy(Math.SQRT1_2),
  fit: ({ view }) => view.fit(),
  zoomToSelection({ editor, view }) {
    const { selected, scale } = editor.state;
    if (selected.length) view.zoomTo(boundsOf(selected));
    else view.zoomBy(1 / scale);
  },
  peek: ({ editor }) => editor.set({ peek: true }),
  fill: () => preferences.set({ fill: !preferences.state.fill }),
  invert: ({ editor }) => adjust(editor, { invert: !editor.state.tone.invert }),
  logarithmic: ({ editor }) => adjust(editor, { logarithmic: !editor.state.tone.logarithmic }),
  stretch: ({ editor, view }) =>
    editor.state.tone.stretched ? adjust(editor, { window: null, stretched: false }) : view.stretch(),
  history: ({ editor }) => editor.set({ dialog: "history" }),
  help: ({ editor }) => editor.set({ dialog: "help" }),
} satisfies Record<string, Command>;

export type CommandName = keyof typeof commands;
export const COMMANDS: Record<CommandName, Command> = commands;

const PAN_STEP = 60;

/** An arrow moves the keyboard's pointer, or else the selection, or else the view. */
export function pressArrow({ editor, view }: Context, by: Point): void {
  const { keyboardPointer, selected, gesture } = editor.state;
  if (keyboardPointer) return view.movePointer(by);
  if (!selected.length || !editor.editable || gesture.next) return view.panBy([-by[0] * PAN_STEP, -by[1] * PAN_STEP]);
  const edit = movement(selected, by, editor.size);
  if (edit) editor.commit(edit, edit.add);
}
