/** The filters on a project's images. In the URL they have the names that the API gives them. */
import type { operations } from "@/api/schema";

export type ImageFilters = Omit<NonNullable<operations["projects_image_ids_retrieve"]["parameters"]["query"]>, "ids">;

export const STATES = ["unlabelled", "labelled", "good", "defective"] as const;
export const SPLITS = ["train", "val", "test"] as const;
export const REVIEWS = ["open", "submitted", "approved", "returned"] as const;
export const KINDS = ["box", "polygon", "mask", "circle", "ellipse", "polyline", "point", "tag"] as const;

// The router reads `?class=7` as a number.
export const words = (value: unknown) => (value === "" || value == null ? undefined : String(value));
export const oneOf =
  <T>(choices: readonly T[]) =>
  (value: unknown) =>
    choices.find((choice) => choice === value);
const id = (value: unknown) => (Number.isSafeInteger(value) ? (value as number) : undefined);

const READERS: { [Key in keyof Required<ImageFilters>]: (value: unknown) => ImageFilters[Key] } = {
  class: words,
  state: oneOf(STATES),
  split: oneOf([...SPLITS, "none"] as const),
  name: words,
  group: words,
  review: oneOf(REVIEWS),
  suggested: oneOf(["any", "model", "masks"] as const),
  labeller: id,
  assignee: id,
  resolution: words,
  kind: oneOf(KINDS),
  size: words,
  aspect: words,
  x: words,
  y: words,
  bin: (value) => value === true || undefined,
};

/** A route's `validateSearch`. It also picks the filters out of a larger search, as the query of a list. */
export function imageFilters(search: ImageFilters): ImageFilters {
  const read = Object.entries(READERS).map(([key, reader]) => [key, reader(search[key as keyof ImageFilters])]);
  return Object.fromEntries(read.filter(([, value]) => value !== undefined));
}
