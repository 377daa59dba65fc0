import type { Schemas } from "@/api/client";
import type { Point, Shape, Size, Tag } from "@/shapes/types";
import type { text } from "@/text";
import { within } from "./geometry/build";
import { NO_LABELS, withMarks, type Labels } from "./saving/changes";
import type { Draft } from "./saving/Draft";
import type { Failure } from "./saving/server";
import { Store } from "./Store";
import { TOOLS, type ToolName } from "./tools";
import type { Edit, Input, Scene, Step } from "./tools/machine";
import type { Picture } from "./view/Picture";
import { PLAIN, type Tone } from "./view/tone";

export type LabelClass = Schemas["Class"];
export type Pin = { at: Point; text: string };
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

  constructor() {
    super({
      imageId: null,
      sheet: null,
      problem: null,
      labels: NO_LABELS,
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
    const { labels } = sheet.draft.state;
    this.set({
      sheet,
      problem: null,
      labels,
      tone,
      gesture: {},
      selected: [],
      justDrawn: undefined,
      hidden: [],
      locked: [],
      hint: null,
    });
    this.leaveDraft = sheet.draft.subscribe(() => this.follow(sheet.draft.state.labels));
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
    const { gesture, selected, brush } = this.state;
    const tool = TOOLS[this.tool];
    // Also on release, since the press takes the focus back from the field in which a class is typed.
    if (tool.needsClass && !this.label && ["down", "up"].includes(input.type)) return this.hint("needsClass");
    const label = this.label ?? { class: "" };
    const scene: Scene = { size: this.size, shapes: this.reachable, selected, label, reach: this.reach, brush };
    const { commit, select, ...rest } = (gesture.next ?? tool.start)(input, scene);
    this.set({ gesture: rest, ...(input.type === "down" && { hint: null }) });
    if (commit) this.commit(commit, select);
    else if (select) this.select(select);
    if (commit && !commit.remove.length) this.set({ justDrawn: commit.add[0] });
  }

  /** Ends the gesture, keeping a polygon or a stroke that is under way. */
  interrupt(): void {
    if (this.state.gesture.next) this.input({ type: "finish" });
    this.state.picking?.(null);
    this.set({ gesture: {}, picking: null });
  }

  take(tool: ToolName): void {
    this.interrupt();
    this.set({ tool });
  }

  commit({ remove, add }: Edit, select?: readonly Shape[]): void {
    const successors = new Map(remove.map((shape, i) => [shape, add[i]]));
    const kept = this.state.labels.shapes.flatMap((shape) =>
      successors.has(shape) ? (successors.get(shape) ?? []) : shape,
    );
    const justDrawn = successors.get(this.state.justDrawn as Shape);
    this.change({ shapes: [...kept, ...without(add, kept)] });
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
    this.change({ tags: others.length < tags.length ? others : [...tags, tag] });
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

  private follow(labels: Labels): void {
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

export function without<T>(items: readonly T[], unwanted: readonly T[]): readonly T[] {
  if (!unwanted.length) return items;
  const set = new Set(unwanted);
  return items.filter((item) => !set.has(item));
}
