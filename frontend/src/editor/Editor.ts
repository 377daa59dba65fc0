import type { Schemas } from "@/api/client";
import type { Bbox, Point, Shape, Size, Tag } from "@/shapes/types";
import type { text } from "@/text";
import { within } from "./geometry/build";
import { shapeAt } from "./geometry/hit";
import { keyOf, NO_LABELS, withMarks, type Labels } from "./saving/changes";
import type { Draft } from "./saving/Draft";
import type { Failure } from "./saving/server";
import { Store } from "./Store";
import { answering, isShape, NONE_OPEN, openAmong, supersededBy, type Open, type Suggestion } from "./suggestions";
import { TOOLS, type ToolName } from "./tools";
import type { Edit, Input, Outline, Scene, Step } from "./tools/machine";
import type { Picture } from "./view/Picture";
import { PLAIN, type Tone } from "./view/tone";

export type LabelClass = Schemas["Class"];
export type Pin = { at: Point; text: string; area?: Bbox };
export type Hint = keyof typeof text.editor.hints;

/** The image on the screen. */
export type Sheet = { draft: Draft; picture: Picture };

type State = {
  /** The image that was asked for, which `sheet` follows. */
  imageId: number | null;
  sheet: Sheet | null;
  /** Why that image has not arrived. */
  problem: Failure | null;
  labels: Labels;
  /** Those who may not label see none. */
  open: Open;
  /** Which of the shown suggestions the keys act on. */
  turn: number;
  /** The slider. Until it is moved, the model's own thresholds apply. */
  minScore: number | null;
  outline?: Outline;
  mayLabel: boolean;
  classes: readonly LabelClass[];
  classId: number | undefined;
  tool: ToolName;
  brush: number;
  gesture: Pick<Step, "next" | "preview" | "hover" | "cursor">;
  selected: readonly Shape[];
  /** Until something else is selected. */
  justDrawn?: Shape;
  hidden: readonly Shape[];
  locked: readonly Shape[];
  /** In image pixels. */
  pointer: Point | null;
  /** The arrows move the pointer and Enter clicks. */
  keyboardPointer: boolean;
  /** Set while a click is to choose a place instead of drawing. */
  picking: ((place: Point | null) => void) | null;
  pins: readonly Pin[];
  scale: number;
  tone: Tone;
  peek: boolean;
  hint: { name: Hint } | null;
  dialog: "help" | "history" | null;
};

/** How near the pointer must be to touch something, in screen pixels. */
const REACH = 6;

/** What the labeller is doing. It knows neither React nor the canvas. */
export class Editor extends Store<State> {
  private leaveDraft?: () => void;
  private suggestions: readonly Suggestion[] | undefined;

  constructor() {
    super({
      imageId: null,
      sheet: null,
      problem: null,
      labels: NO_LABELS,
      open: NONE_OPEN,
      turn: 0,
      minScore: null,
      mayLabel: false,
      classes: [],
      classId: undefined,
      tool: "box",
      brush: 12,
      gesture: {},
      selected: [],
      hidden: [],
      locked: [],
      pointer: null,
      keyboardPointer: false,
      picking: null,
      pins: [],
      scale: 1,
      tone: PLAIN,
      peek: false,
      hint: null,
      dialog: null,
    });
  }

  close(): void {
    this.interrupt();
    this.leaveDraft?.();
    this.set({ sheet: null, imageId: null });
  }

  get loading(): boolean {
    return this.state.sheet?.draft.image.id !== this.state.imageId;
  }

  /** Not while another image is on its way, so that no key acts on the wrong one. */
  get editable(): boolean {
    return this.state.mayLabel && !this.loading;
  }

  show(sheet: Sheet): void {
    this.leaveDraft?.();
    const sameDepth = sheet.picture.depth === this.state.sheet?.picture.depth;
    const tone = sameDepth ? this.state.tone : { ...this.state.tone, window: null };
    const { labels, saved } = sheet.draft.state;
    this.suggestions = saved.suggestions;
    this.set({
      sheet,
      problem: null,
      labels,
      open: this.openOn(labels),
      turn: 0,
      tone,
      gesture: {},
      selected: [],
      justDrawn: undefined,
      hidden: [],
      locked: [],
      hint: null,
    });
    this.leaveDraft = sheet.draft.subscribe(() => this.follow(sheet.draft.state));
    void sheet.draft.refresh();
  }

  get size(): Size {
    return this.state.sheet?.picture.size ?? [1, 1];
  }

  /** The class of new shapes. */
  get label(): Tag | undefined {
    const { classes, classId } = this.state;
    const chosen = classes.find(({ id }) => id === classId);
    return chosen && { class: chosen.name, class_id: chosen.id };
  }

  /** The shapes that are neither hidden nor locked. */
  get reachable(): readonly Shape[] {
    const { labels, hidden, locked } = this.state;
    return without(labels.shapes, [...hidden, ...locked]);
  }

  get reach(): number {
    return REACH / this.state.scale;
  }

  get tool(): ToolName {
    return this.state.mayLabel ? this.state.tool : "pan";
  }

  /** The one that the keys act on. */
  get suggestion(): Suggestion | undefined {
    const { open, turn } = this.state;
    return open.shown[turn] ?? open.shown[0];
  }

  /** Where the slider stands. */
  get minScore(): number {
    const { shown, heldBack, doubtful } = this.state.open;
    return this.state.minScore ?? (shown[0] ?? heldBack[0] ?? doubtful[0])?.threshold ?? 0.5;
  }

  setMinScore(minScore: number | null): void {
    this.set({ minScore, open: this.openOn(this.state.labels, minScore), turn: 0 });
  }

  get hasDefect(): boolean {
    const { labels, classes } = this.state;
    const harmless = new Set<number | undefined>(classes.filter(({ defect }) => !defect).map(({ id }) => id));
    return [...labels.shapes, ...labels.tags].some((mark) => !harmless.has(mark.class_id));
  }

  /** Says so if suggestions need an answer before the image is confirmed. The slider alone never passes a part. */
  mustAnswer(): boolean {
    const { shown, heldBack } = this.state.open;
    const reason = shown.length ? "unanswered" : heldBack.length && !this.hasDefect ? "heldBack" : null;
    if (reason) this.hint(reason);
    return reason !== null;
  }

  /** For the review's buttons, which must pass no more than the keys do. */
  mayPass = (): boolean => {
    if (!this.state.gesture.preview?.prompt) return !this.mustAnswer();
    this.hint("maskNotKept");
    return false;
  };

  /** An input from the mouse, or from the keyboard in its place. */
  point(input: Extract<Input, { at: Point }>): void {
    const { picking } = this.state;
    this.set({ pointer: input.at });
    if (!picking) return this.input(input);
    if (input.type !== "down") return;
    this.set({ picking: null });
    picking(within(input.at, this.size));
  }

  input(input: Input): void {
    const { gesture, selected, brush, outline } = this.state;
    const tool = TOOLS[this.tool];
    // Also on release, since the press takes the focus back from the field in which a class is typed.
    if (tool.needsClass && !this.label && ["down", "up"].includes(input.type)) return this.hint("needsClass");
    const label = this.label ?? { class: "" };
    const { size, reachable: shapes, reach } = this;
    const scene: Scene = { size, shapes, selected, label, reach, brush, outline };
    const { commit, select, ...rest } = (gesture.next ?? tool.start)(input, scene);
    this.set({ gesture: rest, ...(input.type === "down" && { hint: null }) });
    if (commit) this.commit(commit, select);
    else if (select) this.select(select);
    if (commit && !commit.remove.length) this.set({ justDrawn: commit.add[0] });
    if (input.type === "up" && select?.length === 0) this.turnTo(input.at);
  }

  /** Ends the gesture, keeping a polygon or a stroke that is under way, but no mask that nobody has accepted. */
  interrupt(): void {
    const { next, preview } = this.state.gesture;
    if (next && !preview?.prompt) this.input({ type: "finish" });
    this.state.picking?.(null);
    this.set({ gesture: {}, picking: null });
  }

  take(tool: ToolName): void {
    this.interrupt();
    this.set({ tool });
  }

  commit(edit: Edit, chosen?: readonly Shape[]): void {
    const noted = corrections(edit);
    const [remove, add, select] = [edit.remove, edit.add.map(noted), chosen?.map(noted)];
    const successors = new Map(remove.map((shape, i) => [shape, add[i]]));
    const kept = this.state.labels.shapes.flatMap((shape) =>
      successors.has(shape) ? (successors.get(shape) ?? []) : shape,
    );
    const justDrawn = successors.get(this.state.justDrawn as Shape);
    this.change({ shapes: [...kept, ...without(add, kept)], ...this.superseding(remove.length ? [] : add) });
    // An edit that changes nothing leaves the old objects in place.
    if (select && !without(select, this.state.labels.shapes).length) this.set({ selected: select, justDrawn });
  }

  change(marks: Partial<Labels>, good?: boolean): void {
    const { sheet, labels } = this.state;
    if (this.editable) sheet?.draft.edit(withMarks(labels, marks, good));
  }

  /** Undoes or redoes. A shape that comes back in place of the selected one is selected, so brushing carries on. */
  step(direction: "undo" | "redo"): void {
    const { sheet, labels, selected, gesture } = this.state;
    if (!this.editable || gesture.next) return;
    sheet?.draft.step(direction);
    if (selected.length) this.set({ selected: without(this.reachable, labels.shapes) });
  }

  /** The class of new shapes stays, or follows its merge. */
  setClasses(classes: readonly LabelClass[]): void {
    const { classId = NaN } = this.state;
    const chosen = classes.find(({ id, merged_ids }) => id === classId || merged_ids.includes(classId)) ?? classes[0];
    this.set({ classes, classId: chosen?.id });
    if (chosen?.merged_ids.includes(classId)) void this.state.sheet?.draft.refresh();
  }

  /**
   * Chooses the class of new shapes, and gives it to the selected ones. The shape just drawn takes it only when
   * it is chosen twice: those who choose before they draw would otherwise change that shape without noticing.
   */
  chooseClass(classId: number | undefined): void {
    const { selected, gesture, justDrawn, classId: before } = this.state;
    if (classId === undefined) return;
    this.set({ classId, hint: null });
    if (gesture.next) return;
    if (justDrawn && classId !== before) {
      this.set({ selected: [] });
      return this.hint("chooseAgain");
    }
    const remove = justDrawn ? [justDrawn] : selected;
    const add = remove.map((shape) => ({ ...shape, ...this.label }));
    if (add.length) this.commit({ remove, add }, add);
  }

  select(selected: readonly Shape[]): void {
    this.set({ selected, justDrawn: undefined });
  }

  toggleTag(tag: Tag): void {
    const { tags } = this.state.labels;
    const others = tags.filter(({ class_id }) => class_id !== tag.class_id);
    this.change(others.length < tags.length ? { tags: others } : { tags: [...tags, tag], ...this.superseding([tag]) });
  }

  /** Hides or locks the shapes, or undoes that if they all are. */
  toggle(flag: "hidden" | "locked", shapes: readonly Shape[]): void {
    const { [flag]: flagged, selected } = this.state;
    const more = without(shapes, flagged);
    this.set({
      [flag]: more.length ? [...flagged, ...more] : without(flagged, shapes),
    });
    this.select(without(selected, shapes));
  }

  /** Resolves with the place of the next click, or with null if the user cancels. */
  pickPlace = (): Promise<Point | null> => {
    this.interrupt();
    return new Promise((picking) => this.set({ picking }));
  };

  hint(name: Hint): void {
    this.set({ hint: { name } });
  }

  private openOn(labels: Labels, minScore = this.state.minScore): Open {
    return openAmong((this.state.mayLabel && this.suggestions) || [], labels, minScore);
  }

  /** Marking a defect oneself dismisses its suggestion, in the same step of the undo history. */
  private superseding(marks: readonly (Shape | Tag)[]): Partial<Labels> {
    return answering(this.state.labels, supersededBy(marks, this.state.open), "dismissed");
  }

  /** A click on a suggested shape makes it the current one. */
  private turnTo(at: Point): void {
    const marks = this.state.open.shown.map(({ mark }) => mark);
    const shape = shapeAt(marks.filter(isShape), at, this.reach);
    if (shape) this.set({ turn: marks.indexOf(shape) });
  }

  private follow({ labels, saved: { suggestions } }: Draft["state"]): void {
    if (labels !== this.state.labels || suggestions !== this.suggestions) {
      const current = this.suggestion?.key;
      this.suggestions = suggestions;
      const open = this.openOn(labels);
      const turn = open.shown.findIndex(({ key }) => key === current);
      this.set({ open, turn: turn < 0 ? this.state.turn : turn });
    }
    if (labels === this.state.labels) return;
    const present = new Set(labels.shapes);
    const { selected, gesture, justDrawn } = this.state;
    this.set({
      justDrawn: present.has(justDrawn as Shape) ? justDrawn : undefined,
      labels,
      selected: selected.filter((shape) => present.has(shape)),
      gesture: { ...gesture, hover: undefined },
    });
  }
}

/** Notes on each added shape that stems from a suggestion, and has changed, that it was corrected. */
function corrections({ remove, add }: Edit): (shape: Shape) => Shape {
  const before = new Map(remove.filter(({ origin }) => origin).map((shape) => [shape.origin, keyOf(shape)]));
  const noted = new Map<Shape, Shape>();
  for (const shape of add) {
    if (shape.origin && before.has(shape.origin) && before.get(shape.origin) !== keyOf(shape))
      noted.set(shape, { ...shape, origin: { ...shape.origin, corrected: true } });
  }
  return (shape) => noted.get(shape) ?? shape;
}

export function without<T>(items: readonly T[], unwanted: readonly T[]): readonly T[] {
  if (!unwanted.length) return items;
  const set = new Set(unwanted);
  return items.filter((item) => !set.has(item));
}
