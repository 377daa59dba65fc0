import type { Bbox, Size } from "@/shapes/types";

/** A part of the image, in its proportions and `share` of its sides, centred as near to the box as it can be. */
export function viewAround([x0, y0, x1, y1]: Bbox, [width, height]: Size, share: number): Bbox {
  const start = (middle: number, side: number) =>
    Math.min(Math.max(middle - (side * share) / 2, 0), side * (1 - share));
  const [left, top] = [start((x0 + x1) / 2, width), start((y0 + y1) / 2, height)];
  return [left, top, left + width * share, top + height * share];
}

/** Very wide or tall images still get a frame of a useful shape. */
export const frameRatio = ([width, height]: Size) => Math.min(Math.max(width / height, 1), 3);
