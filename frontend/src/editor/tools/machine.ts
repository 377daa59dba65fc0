/** A tool is a state machine. Each state is a function from one input to the next state and its effects. */
import type { Region } from "@/shapes/region";
import type { Bbox, Geometry, Mask, Point, Shape, Size, Tag } from "@/shapes/types";

export type Input =
  | { type: "down" | "move" | "up"; at: Point; shift?: boolean; alt?: boolean }
  /** Complete the shape, or take back its last vertex. */
  | { type: "finish" | "back" };

/** What a mask is asked for with. */
export type Prompt = { box?: Bbox; clicks: readonly { at: Point; positive: boolean }[] };
/** The server's latest answer, which may be to an earlier prompt. */
export type Outline = { prompt: Prompt; mask: (Mask & Tag) | null };

export type Scene = {
  size: Size;
  /** Those that are neither hidden nor locked. */
  shapes: readonly Shape[];
  selected: readonly Shape[];
  /** The class of new shapes. */
  label: Tag;
  /** How near the pointer must be to touch something, in image pixels. */
  reach: number;
  brush: number;
  outline?: Outline;
};

/** Each added shape takes the place in the list of the removed one with the same index. */
export type Edit = { remove: readonly Shape[]; add: readonly Shape[] };

/** What a gesture shows until it ends. Dropping it cancels the gesture, since nothing else has changed. */
export type Preview = Partial<Edit> & {
  marquee?: Bbox;
  line?: readonly Point[];
  swept?: { region: Region; erases: boolean };
  prompt?: Prompt;
  /** The button is up, and the gesture goes on. */
  waits?: boolean;
};

export type Step = {
  /** Absent when the gesture is over. */
  next?: State;
  preview?: Preview;
  commit?: Edit;
  select?: readonly Shape[];
  hover?: Shape;
  cursor?: string;
};

export type State = (input: Input, scene: Scene) => Step;

export const creation = (geometry: Geometry | null, { label }: Scene): Edit | undefined =>
  geometry ? { remove: [], add: [{ ...label, ...geometry }] } : undefined;

export const replacement = (shape: Shape, geometry: Geometry): Edit => ({
  remove: [shape],
  add: [{ ...shape, ...geometry }],
});

export const committed = (edit: Edit | undefined): Step => (edit ? { commit: edit, select: edit.add } : {});
