/** The tools that draw outlines. */
import type { Geometry, Point } from "@/shapes/types";
import { box, circle, distance, ellipse, extent, centre, path, whole, within } from "../geometry/build";
import { shapeAt, touch } from "../geometry/hit";
import { dragging } from "./drag";
import { committed, creation, type Scene, type State, type Step } from "./machine";
import { moving, onHandle, toggled } from "./select";

/** A drag draws. Small corrections need no other tool: a click selects, and the selected outline can be dragged. */
const byDragging =
  (make: (from: Point, to: Point) => Geometry | null): State =>
  (input, scene) => {
    const handled = onHandle(input, scene);
    if (handled || !("at" in input)) return handled ?? {};
    const { at, shift } = input;
    const held = !shift && scene.selected.some((shape) => touch(shape, at, scene.reach) === "outline");
    if (input.type !== "down") return held ? { cursor: "move" } : {};
    if (held) return moving(scene.selected, at, {});
    const shape = shapeAt(scene.shapes, at, scene.reach);
    const kept = shift ? scene.selected : [];
    return dragging(at, {
      show: (to, now) => creation(make(within(at, now.size), within(to, now.size)), now),
      drop: committed,
      click: { select: shape ? toggled(kept, shape) : kept },
    });
  };

export const drawBox = byDragging((from, to) => box(whole(from), whole(to)));

export const drawCircle = byDragging((from, to) => circle(from, distance(from, to)));

export const drawEllipse = byDragging((from, to) => {
  const frame = box(from, to);
  if (!frame) return null;
  const [width, height] = extent(frame.bbox);
  return ellipse(centre(frame.bbox), [width / 2, height / 2], 0);
});

export const drawPoint: State = (input, scene) =>
  onHandle(input, scene) ??
  (input.type === "down" ? committed(creation(path("point", [within(input.at, scene.size)]), scene)) : {});

/** How far a held pointer travels, in reaches, before it leaves another vertex. */
const TRACING_STEP = 2;

function placing(kind: "polygon" | "polyline", points: readonly Point[], held: boolean, pointer?: Point): Step {
  const finish = (scene: Scene) => committed(creation(path(kind, points), scene));
  const next: State = (input, scene) => {
    if (input.type === "back") return points.length > 1 ? placing(kind, points.slice(0, -1), false, pointer) : {};
    if (!("at" in input)) return finish(scene);
    const at = within(input.at, scene.size);
    const [fromFirst, fromLast] = [points[0], points.at(-1)].map((point) => distance(point ?? at, at)) as [
      number,
      number,
    ];
    const complete = path(kind, points) !== null;
    if (input.type === "down") {
      // A press on the last vertex is also the second half of a double click.
      const onLast = fromLast <= scene.reach / 2;
      if (complete && (onLast || (kind === "polygon" && fromFirst <= scene.reach))) return finish(scene);
      return placing(kind, onLast ? points : [...points, at], true, at);
    }
    const tracing = held && fromLast > TRACING_STEP * scene.reach;
    return placing(kind, tracing ? [...points, at] : points, held && input.type === "move", at);
  };
  return { next, preview: { line: pointer ? [...points, pointer] : points } };
}

const byPlacing =
  (kind: "polygon" | "polyline"): State =>
  (input, scene) =>
    onHandle(input, scene) ??
    (input.type === "down" ? { ...placing(kind, [within(input.at, scene.size)], true), select: [] } : {});

export const drawPolygon = byPlacing("polygon");
export const drawPolyline = byPlacing("polyline");
