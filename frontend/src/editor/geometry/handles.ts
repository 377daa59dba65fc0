/** The grips by which a selected shape is reshaped. */
import type { Box, Circle, Ellipse, Geometry, Path, Point } from "@/shapes/types";
import { box, centre, circle, distance, ellipse, extent, midpoint, minus, path, plus, turn, whole } from "./build";
import { sides } from "./hit";

export type Handle = {
  at: Point;
  role: "resize" | "vertex" | "insert" | "rotate";
  cursor: string;
  dragTo: (to: Point) => Geometry | null;
  without?: () => Geometry | null;
};

const COMPASS: [x: number, y: number, cursor: string][] = [
  [-1, -1, "nwse-resize"],
  [1, -1, "nesw-resize"],
  [1, 1, "nwse-resize"],
  [-1, 1, "nesw-resize"],
  [0, -1, "ns-resize"],
  [1, 0, "ew-resize"],
  [0, 1, "ns-resize"],
  [-1, 0, "ew-resize"],
];
const AXES = COMPASS.slice(4);
/** A side shorter than this many reaches has no grip in its middle, which would hide a small defect. */
const ROOM = 5;

function boxHandles({ bbox }: Box, reach: number): Handle[] {
  const [[x0, y0, x1, y1], [cx, cy], [width, height]] = [bbox, centre(bbox), extent(bbox)];
  return COMPASS.filter(([dx, dy]) => (dx || width > ROOM * reach) && (dy || height > ROOM * reach)).map(
    ([dx, dy, cursor]) => ({
      at: [cx + (dx * width) / 2, cy + (dy * height) / 2],
      role: "resize",
      cursor,
      dragTo(to) {
        const [x, y] = whole(to);
        return box([dx < 0 ? x : x0, dy < 0 ? y : y0], [dx > 0 ? x : x1, dy > 0 ? y : y1]);
      },
    }),
  );
}

function pathHandles(shape: Path, reach: number): Handle[] {
  const { kind, points } = shape;
  const vertices = points.map<Handle>((at, i) => ({
    at,
    role: "vertex",
    cursor: "pointer",
    dragTo: (to) => path(kind, points.with(i, to)),
    without: () => path(kind, points.toSpliced(i, 1)),
  }));
  const inserts = sides(shape).flatMap<Handle>(([a, b], i) =>
    distance(a, b) > ROOM * reach
      ? {
          at: midpoint(a, b),
          role: "insert",
          cursor: "copy",
          dragTo: (to) => path(kind, points.toSpliced(i + 1, 0, to)),
        }
      : [],
  );
  return [...vertices, ...inserts];
}

function circleHandles({ center, radius }: Circle): Handle[] {
  return AXES.map(([dx, dy, cursor]) => ({
    at: plus(center, [dx * radius, dy * radius]),
    role: "resize",
    cursor,
    dragTo: (to) => circle(center, distance(center, to)),
  }));
}

function ellipseHandles({ center, radii: [rx, ry], angle }: Ellipse, reach: number): Handle[] {
  const place = (offset: Point) => plus(center, turn(offset, angle));
  const axes = AXES.map<Handle>(([dx, dy]) => ({
    at: place([dx * rx, dy * ry]),
    role: "resize",
    cursor: "pointer",
    dragTo(to) {
      const [x, y] = turn(minus(to, center), -angle);
      return ellipse(center, [dx ? Math.abs(x) : rx, dy ? Math.abs(y) : ry], angle);
    },
  }));
  const dragTo = ([x, y]: Point) => ellipse(center, [rx, ry], Math.atan2(y - center[1], x - center[0]));
  return [...axes, { at: place([rx + 4 * reach, 0]), role: "rotate", cursor: "grab", dragTo }];
}

export function handles(shape: Geometry, reach: number): Handle[] {
  switch (shape.kind) {
    case "box":
      return boxHandles(shape, reach);
    case "circle":
      return circleHandles(shape);
    case "ellipse":
      return ellipseHandles(shape, reach);
    case "mask":
      return [];
    default:
      return pathHandles(shape, reach);
  }
}

export function handleAt(shape: Geometry, at: Point, reach: number): Handle | undefined {
  const near = handles(shape, reach).filter((handle) => distance(handle.at, at) <= reach);
  return near.sort((a, b) => distance(a.at, at) - distance(b.at, at))[0];
}
