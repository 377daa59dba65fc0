/** Which of an image's suggestions are open, and what answering them does to its labels. */
import type { Bbox, Shape, Tag } from "@/shapes/types";
import { extent } from "./geometry/build";
import type { Answer, Labels } from "./saving/changes";

export type Suggestion = {
  key: string;
  by: string;
  /** With a `class_id` of 0, it takes the chosen class. */
  mark: Shape | Tag;
  /** The labels that go when it is accepted. */
  replaces: readonly { class_id: number; kind?: string; bbox?: Bbox }[];
  threshold: number;
};

/** Those without an answer, best first. */
export type Open = {
  shown: readonly Suggestion[];
  /** The model reports them, but the slider hides them. */
  heldBack: readonly Suggestion[];
  /** Neither the model nor the slider lets them through. */
  doubtful: readonly Suggestion[];
};

export const NONE_OPEN: Open = { shown: [], heldBack: [], doubtful: [] };

/** The IoU from which a drawn shape stands for a suggested one, as on the server. */
const SAME_PLACE = 0.5;

export const isShape = (mark: Shape | Tag): mark is Shape => "kind" in mark;
const scoreOf = ({ mark }: Suggestion) => mark.score ?? 1;
const identity = ({ class_id, kind, bbox }: { class_id?: number; kind?: string; bbox?: Bbox }) =>
  String([class_id, kind, bbox]);

/** Without a `minScore`, each one's own threshold applies. One lapses when a label that it would replace changes. */
export function openAmong(all: readonly Suggestion[], labels: Labels, minScore: number | null): Open {
  const unanswered = all.filter(({ key }) => !labels.answers?.[key]);
  if (!unanswered.length) return NONE_OPEN;
  const present = new Set([...labels.shapes, ...labels.tags].map(identity));
  const open = { shown: [], heldBack: [], doubtful: [] } as Record<keyof Open, Suggestion[]>;
  for (const one of unanswered.sort((a, b) => scoreOf(b) - scoreOf(a))) {
    if (!one.replaces.every((mark) => present.has(identity(mark)))) continue;
    const score = scoreOf(one);
    open[score >= (minScore ?? one.threshold) ? "shown" : score >= one.threshold ? "heldBack" : "doubtful"].push(one);
  }
  return open;
}

export const answering = ({ answers }: Labels, suggestions: readonly Suggestion[], answer: Answer) => ({
  answers: { ...answers, ...Object.fromEntries(suggestions.map(({ key }) => [key, answer])) },
});

/** The labels with these suggestions taken in, and the shapes that are new. `label` is for those without a class. */
export function accepting(labels: Labels, suggestions: readonly Suggestion[], label: Tag | undefined) {
  const replaced = new Set(suggestions.flatMap(({ replaces }) => replaces.map(identity)));
  const stays = (mark: Tag) => !replaced.has(identity(mark));
  const attributes = new Map(labels.shapes.map((shape) => [identity(shape), shape.attributes]));
  const marks = suggestions.map(({ by, mark: { score, ...mark }, replaces: [old] }): Shape | Tag => ({
    ...mark,
    ...(!mark.class_id && label),
    ...(old && attributes.get(identity(old)) && { attributes: attributes.get(identity(old)) }),
    origin: { by, score, corrected: false },
  }));
  const added = marks.filter(isShape);
  const tags = [...marks.filter((mark) => !isShape(mark)), ...labels.tags.filter(stays)];
  return {
    added,
    change: {
      shapes: [...labels.shapes.filter(stays), ...added],
      tags: [...new Map(tags.map((tag) => [tag.class_id, tag])).values()],
      ...answering(labels, suggestions, "accepted"),
    },
  };
}

function iou(a: Bbox, b: Bbox): number {
  const area = (box: Bbox) => extent(box).reduce((width, height) => Math.max(width, 0) * Math.max(height, 0));
  const shared = area([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);
  return shared / (area(a) + area(b) - shared);
}

/** The suggestions that the labeller has made needless by marking the same things: the best match of each mark. */
export function supersededBy(marks: readonly (Shape | Tag)[], { shown, heldBack }: Open): Suggestion[] {
  const left = new Set([...shown, ...heldBack].filter(({ replaces }) => !replaces.length));
  return marks.flatMap((own) => {
    const match = [...left].find(
      ({ mark }) =>
        (!mark.class_id || mark.class_id === own.class_id) &&
        (isShape(mark) && isShape(own) ? iou(mark.bbox, own.bbox) >= SAME_PLACE : isShape(mark) === isShape(own)),
    );
    return match && left.delete(match) ? match : [];
  });
}
