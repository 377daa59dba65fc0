/** Where the image lies on the screen: a screen position is an image position times `scale`, plus `offset`. */
import type { Bbox, Point, Size } from "@/shapes/types";
import { centre, clamp, extent } from "../geometry/build";

export type Camera = { scale: number; offset: Point };

const LARGEST_SCALE = 64;
const MARGIN = 16;

export const toScreen = ({ scale, offset }: Camera, [x, y]: Point): Point => [
  x * scale + offset[0],
  y * scale + offset[1],
];

export const toImage = ({ scale, offset }: Camera, [x, y]: Point): Point => [
  (x - offset[0]) / scale,
  (y - offset[1]) / scale,
];

export const visibleArea = (camera: Camera, screen: Size): Bbox => [
  ...toImage(camera, [0, 0]),
  ...toImage(camera, screen),
];

/** The camera that shows the image position `at` at the screen position `place`. */
export const aim = (scale: number, at: Point, place: Point): Camera => ({
  scale,
  offset: [place[0] - at[0] * scale, place[1] - at[1] * scale],
});

export function frame(area: Bbox, screen: Size): Camera {
  const [width, height] = extent(area);
  const room = (side: number) => Math.max(side - 2 * MARGIN, MARGIN);
  const scale = Math.min(room(screen[0]) / width, room(screen[1]) / height, LARGEST_SCALE);
  return aim(scale, centre(area), centre([0, 0, ...screen]));
}

/** What is under `place` stays there. */
export function zoom(camera: Camera, factor: number, place: Point, image: Size, screen: Size): Camera {
  const smallest = Math.min(frame([0, 0, ...image], screen).scale / 2, 1);
  return aim(clamp(camera.scale * factor, smallest, LARGEST_SCALE), toImage(camera, place), place);
}

/** Keeps a strip of the image on the screen, so that it cannot get lost. */
export function keepInSight({ scale, offset }: Camera, image: Size, screen: Size): Camera {
  const limit = (axis: 0 | 1) => clamp(offset[axis], 3 * MARGIN - image[axis] * scale, screen[axis] - 3 * MARGIN);
  return { scale, offset: [limit(0), limit(1)] };
}
