/** Making and moving shapes. A constructor gives null where the shape would have no extent. */
import type { Bbox, Box, Circle, Ellipse, Geometry, Path, Point, Size } from "@/shapes/types";

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);
export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const plus = (a: Point, b: Point): Point => [a[0] + b[0], a[1] + b[1]];
export const minus = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1]];
export const midpoint = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
export const whole = ([x, y]: Point): Point => [Math.round(x), Math.round(y)];
export const within = ([x, y]: Point, [width, height]: Size): Point => [clamp(x, 0, width), clamp(y, 0, height)];

export function turn([x, y]: Point, angle: number): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** A hundredth of a pixel is finer than any hand, and keeps label files readable. */
const tidy = (value: number) => Math.round(value * 100) / 100;
const tidyPoint = ([x, y]: Point): Point => [tidy(x), tidy(y)];

export function bounds(points: readonly Point[]): Bbox {
  return points.reduce<Bbox>(
    ([x0, y0, x1, y1], [x, y]) => [Math.min(x0, x), Math.min(y0, y), Math.max(x1, x), Math.max(y1, y)],
    [Infinity, Infinity, -Infinity, -Infinity],
  );
}

export const boundsOf = (shapes: readonly Geometry[]) =>
  bounds(
    shapes.flatMap<Point>(({ bbox: [x0, y0, x1, y1] }) => [
      [x0, y0],
      [x1, y1],
    ]),
  );

export const extent = ([x0, y0, x1, y1]: Bbox): Size => [x1 - x0, y1 - y0];
export const centre = ([x0, y0, x1, y1]: Bbox): Point => midpoint([x0, y0], [x1, y1]);
export const overlap = (a: Bbox, b: Bbox) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
export const encloses = (a: Bbox, b: Bbox) => a[0] <= b[0] && a[1] <= b[1] && b[2] <= a[2] && b[3] <= a[3];
const around = ([x, y]: Point, dx: number, dy: number): Bbox => [x - dx, y - dy, x + dx, y + dy];
export const square = (at: Point, reach: number) => around(at, reach, reach);

export function box(a: Point, b: Point): Box | null {
  return a[0] === b[0] || a[1] === b[1] ? null : { kind: "box", bbox: bounds([a, b]) };
}

export const FEWEST_POINTS = { polygon: 3, polyline: 2, point: 1 };

export function path(kind: Path["kind"], vertices: readonly Point[]): Path | null {
  const points = vertices.map(tidyPoint);
  const bbox = bounds(points);
  const sides = extent(bbox).filter((side) => side > 0).length;
  return points.length < FEWEST_POINTS[kind] || sides < FEWEST_POINTS[kind] - 1 ? null : { kind, bbox, points };
}

const SMALLEST_RADIUS = 0.5;

export function circle(at: Point, reach: number): Circle | null {
  const [center, radius] = [tidyPoint(at), tidy(reach)];
  return radius < SMALLEST_RADIUS ? null : { kind: "circle", bbox: square(center, radius), center, radius };
}

export function ellipse(at: Point, reach: Point, angle: number): Ellipse | null {
  const [center, radii] = [tidyPoint(at), tidyPoint(reach)];
  if (Math.min(...radii) < SMALLEST_RADIUS) return null;
  const [first, second] = [turn([radii[0], 0], angle), turn([0, radii[1]], angle)];
  const bbox = around(center, Math.hypot(first[0], second[0]), Math.hypot(first[1], second[1]));
  return { kind: "ellipse", bbox, center, radii, angle };
}

/** `by` is in whole pixels, which a mask needs. */
export function translate<T extends Geometry>(shape: T, by: Point): T {
  // Rounding only removes the error of the sum: imported coordinates keep their precision.
  const shift = ([x, y]: Point): Point => [Math.round((x + by[0]) * 1e9) / 1e9, Math.round((y + by[1]) * 1e9) / 1e9];
  const [x0, y0, x1, y1] = shape.bbox;
  return {
    ...shape,
    bbox: [...shift([x0, y0]), ...shift([x1, y1])],
    ...("points" in shape && { points: shape.points.map(shift) }),
    ...("center" in shape && { center: shift(shape.center) }),
  };
}

/** As much of a move, in whole pixels, as takes none of the shapes further out of the image. */
export function allowedMove(shapes: readonly Geometry[], by: Point, size: Size): Point {
  const [x0, y0, x1, y1] = boundsOf(shapes);
  const limit = (step: number, before: number, after: number) =>
    clamp(Math.round(step), -Math.max(Math.floor(before), 0), Math.max(Math.floor(after), 0));
  return [limit(by[0], x0, size[0] - x1), limit(by[1], y0, size[1] - y1)];
}
