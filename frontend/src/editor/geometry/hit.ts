/** Which shape lies under the pointer. */
import { decodeMask, rowAt, spans } from "@/shapes/region";
import type { Geometry, Mask, Path, Point } from "@/shapes/types";
import { clamp, distance, extent, minus, overlap, square, turn } from "./build";

export type Touch = "outline" | "inside" | null;

function toSegment(at: Point, a: Point, b: Point): number {
  const [[dx, dy], [x, y]] = [minus(b, a), minus(at, a)];
  const along = clamp((x * dx + y * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(x - along * dx, y - along * dy);
}

/** Each vertex with the one after it. */
export function sides({ kind, points }: Path): (readonly [Point, Point])[] {
  const pairs = points.map((a, i) => [a, points[(i + 1) % points.length] as Point] as const);
  return kind === "polyline" ? pairs.slice(0, -1) : pairs;
}

function touchPath(shape: Path, at: Point, reach: number): Touch {
  const lines = sides(shape);
  if (lines.some(([a, b]) => toSegment(at, a, b) <= reach)) return "outline";
  const [x, y] = at;
  const crossed = lines.filter(
    ([[ax, ay], [bx, by]]) => ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay),
  );
  return shape.kind === "polygon" && crossed.length % 2 === 1 ? "inside" : null;
}

function touchMask(mask: Mask, [x, y]: Point, reach: number): Touch {
  const region = decodeMask(mask);
  let [some, all] = [false, true];
  for (let line = Math.floor(y - reach); line <= y + reach; line++) {
    const row = [...spans(rowAt(region, line))];
    some ||= row.some(([start, end]) => start <= x + reach && x - reach <= end);
    all &&= row.some(([start, end]) => start < x - reach && x + reach < end);
  }
  return all ? "inside" : some ? "outline" : null;
}

export function touch(shape: Geometry, at: Point, reach: number): Touch {
  if (!overlap(shape.bbox, square(at, reach))) return null;
  const byDepth = (depth: number): Touch => (depth > reach ? "inside" : depth >= -reach ? "outline" : null);
  switch (shape.kind) {
    case "box": {
      const [x0, y0, x1, y1] = shape.bbox;
      return byDepth(Math.min(at[0] - x0, at[1] - y0, x1 - at[0], y1 - at[1]));
    }
    case "circle":
      return byDepth(shape.radius - distance(at, shape.center));
    case "ellipse": {
      const [x, y] = turn(minus(at, shape.center), -shape.angle);
      const share = Math.hypot(x / shape.radii[0], y / shape.radii[1]);
      return byDepth(share ? Math.hypot(x, y) * (1 / share - 1) : Math.min(...shape.radii));
    }
    case "mask":
      return touchMask(shape, at, reach);
    default:
      return touchPath(shape, at, reach);
  }
}

/** An outline wins over an inside, and then the smallest shape, so that nested shapes can all be reached. */
export function shapeAt<T extends Geometry>(shapes: readonly T[], at: Point, reach: number): T | undefined {
  const area = (shape: T) => extent(shape.bbox).reduce((width, height) => width * height);
  const near = shapes.filter((shape) => touch(shape, at, reach)).sort((a, b) => area(a) - area(b));
  return near.find((shape) => touch(shape, at, reach) === "outline") ?? near[0];
}
