/**
 * Labels are compared by value, since shapes have no ids. A change is what one person did, and applying it to
 * labels that someone else has changed is the three-way merge. Saving, undo and recovery all rest on this.
 */
import type { Shape, Tag } from "@/shapes/types";

export type Answer = "accepted" | "dismissed";

export type Labels = {
  labelled: boolean;
  shapes: readonly Shape[];
  tags: readonly Tag[];
  attributes: Record<string, unknown>;
  /** To suggestions, by key. They travel with the labels, so they are saved, undone and recovered with them. */
  answers?: Record<string, Answer>;
};

export const NO_LABELS: Labels = { labelled: false, shapes: [], tags: [], attributes: {} };

type Difference<T> = { removed: readonly T[]; added: readonly T[] };
export type Change = {
  shapes: Difference<Shape>;
  tags: Difference<Tag>;
  good?: boolean;
  attributes?: Labels["attributes"];
  /** Null takes an answer back. */
  answers?: Record<string, Answer | null>;
};

const isBare = ({ shapes, tags }: Pick<Labels, "shapes" | "tags">) => !shapes.length && !tags.length;
export const isGood = (labels: Labels) => labels.labelled && isBare(labels);

/** Taking the last mark off leaves an image unlabelled. Only `good` declares a good part. */
export function withMarks(labels: Labels, marks: Partial<Labels>, good = isGood(labels)): Labels {
  const next = { ...labels, ...marks };
  return { ...next, labelled: good || !isBare(next) };
}

/** JSON with sorted keys, since PostgreSQL does not keep their order. */
const canonical = (value: unknown) =>
  JSON.stringify(value, (_, part: unknown) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

const keys = new WeakMap<Tag, string>();

/** Leaves out what the server derives, such as the class's name and the box around a circle. */
function essence(shape: Shape): unknown[] {
  if ("points" in shape) return [shape.points];
  if (shape.kind === "circle") return [shape.center, shape.radius];
  if (shape.kind === "ellipse") return [shape.center, shape.radii, shape.angle];
  return shape.kind === "mask" ? [shape.bbox, shape.runs] : [shape.bbox];
}

export function keyOf(mark: Tag | Shape): string {
  let key = keys.get(mark);
  if (key === undefined) {
    const rest = "kind" in mark && [mark.kind, essence(mark), mark.attributes ? canonical(mark.attributes) : "{}"];
    keys.set(mark, (key = JSON.stringify([mark.class_id, rest])));
  }
  return key;
}

function byKey<T extends Tag>(marks: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const mark of marks) groups.set(keyOf(mark), [...(groups.get(keyOf(mark)) ?? []), mark]);
  return groups;
}

/** Equal marks are removed and added as a group, so that applying a change twice does no more than once. */
function differ<T extends Tag>(before: readonly T[], after: readonly T[]): Difference<T> {
  const [old, now] = [byKey(before), byKey(after)];
  const changed = (mark: T) => old.get(keyOf(mark))?.length !== now.get(keyOf(mark))?.length;
  return { removed: before.filter(changed), added: after.filter(changed) };
}

export function newAnswers({ answers: old = {} }: Labels, { answers: now = {} }: Labels): Change["answers"] {
  const changed = Object.keys({ ...old, ...now }).filter((key) => old[key] !== now[key]);
  return changed.length ? Object.fromEntries(changed.map((key) => [key, now[key] ?? null])) : undefined;
}

export function difference(before: Labels, after: Labels): Change {
  const answers = newAnswers(before, after);
  return {
    shapes: differ(before.shapes, after.shapes),
    tags: differ(before.tags, after.tags),
    ...(isGood(before) !== isGood(after) && { good: isGood(after) }),
    ...(canonical(before.attributes) !== canonical(after.attributes) && { attributes: after.attributes }),
    ...(answers && { answers }),
  };
}

export const isEmpty = ({ shapes, tags, ...rest }: Change) =>
  !Object.keys(rest).length && [shapes, tags].every(({ removed, added }) => !removed.length && !added.length);

function patch<T extends Tag>(marks: readonly T[], { removed, added }: Difference<T>): T[] {
  const touched = new Set([...removed, ...added].map(keyOf));
  return [...marks.filter((mark) => !touched.has(keyOf(mark))), ...added];
}

/** If two people changed one shape, both versions stay. A shape always outweighs "good". */
export function apply(labels: Labels, change: Change): Labels {
  const marks = { shapes: patch(labels.shapes, change.shapes), tags: patch(labels.tags, change.tags) };
  const answered = Object.entries({ ...labels.answers, ...change.answers }).filter(([, answer]) => answer);
  const answers = change.answers && { answers: Object.fromEntries(answered) as Labels["answers"] };
  return withMarks(labels, { ...marks, ...answers, attributes: change.attributes ?? labels.attributes }, change.good);
}

/** How many of the changes, from the first on, these labels already hold. */
export function countHeld(changes: readonly Change[], labels: Labels): number {
  let [changed, held] = [labels, 0];
  for (const [i, change] of changes.entries()) {
    changed = apply(changed, change);
    if (isEmpty(difference(labels, changed))) held = i + 1;
  }
  return held;
}

/** For the id of each class that was merged away, the class that it went into. */
export type Survivors = ReadonlyMap<number | undefined, Tag>;

const follow = <T extends Tag>(marks: readonly T[], survivors: Survivors) =>
  marks.map((mark) => (survivors.has(mark.class_id) ? { ...mark, ...survivors.get(mark.class_id) } : mark));

export function followInChange(change: Change, survivors: Survivors): Change {
  const both = <T extends Tag>({ removed, added }: Difference<T>) => ({
    removed: follow(removed, survivors),
    added: follow(added, survivors),
  });
  return { ...change, shapes: both(change.shapes), tags: both(change.tags) };
}

export const followInLabels = (labels: Labels, survivors: Survivors): Labels => ({
  ...labels,
  shapes: follow(labels.shapes, survivors),
  tags: follow(labels.tags, survivors),
});

/** `labels`, made of the objects of `known` where they are equal, so that selections and locks survive. */
export function reusing(labels: Labels, known: Labels): Labels {
  const old = byKey(known.shapes);
  return { ...labels, shapes: labels.shapes.map((shape) => old.get(keyOf(shape))?.shift() ?? shape) };
}
