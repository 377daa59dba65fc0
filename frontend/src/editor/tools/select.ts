/** Selecting, moving and reshaping. */
import type { Point, Shape, Size } from "@/shapes/types";
import { allowedMove, bounds, encloses, minus, plus, translate, within } from "../geometry/build";
import { handleAt, type Handle } from "../geometry/handles";
import { shapeAt } from "../geometry/hit";
import { dragging } from "./drag";
import { committed, replacement, type Edit, type Input, type Scene, type State, type Step } from "./machine";

export function movement(shapes: readonly Shape[], by: Point, size: Size): Edit | undefined {
  const step = allowedMove(shapes, by, size);
  return step.some(Boolean) ? { remove: shapes, add: shapes.map((shape) => translate(shape, step)) } : undefined;
}

export const moving = (shapes: readonly Shape[], from: Point, click: Step): Step =>
  dragging(from, {
    show: (to, scene) => movement(shapes, minus(to, from), scene.size),
    drop: committed,
    click,
    cursor: "move",
  });

function reshaping(shape: Shape, handle: Handle, from: Point, scene: Scene): Step {
  const show = (to: Point) => {
    const target = plus(handle.at, minus(to, from));
    const geometry = handle.dragTo(handle.role === "rotate" ? target : within(target, scene.size));
    return geometry ? replacement(shape, geometry) : undefined;
  };
  const click = handle.role === "insert" ? committed(show(from)) : {};
  return dragging(from, { show, drop: committed, click, cursor: handle.cursor });
}

/** The answer to an input on a handle of the one selected shape, which most tools share. */
export function onHandle(input: Input, scene: Scene): Step | undefined {
  const [shape, another] = scene.selected;
  if (!shape || another || !("at" in input) || input.shift) return undefined;
  const handle = handleAt(shape, input.at, scene.reach);
  if (!handle) return undefined;
  if (input.type !== "down") return { cursor: handle.cursor };
  if (!input.alt) return reshaping(shape, handle, input.at, scene);
  const rest = handle.without?.();
  return committed(rest ? replacement(shape, rest) : undefined);
}

export const toggled = <T>(items: readonly T[], item: T) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

function marquee(from: Point, kept: readonly Shape[]): Step {
  return dragging(from, {
    show: (to) => ({ marquee: bounds([from, to]) }),
    drop(shown, { shapes }) {
      const inside = shapes.filter((shape) => shown && encloses(shown.marquee, shape.bbox));
      return { select: [...new Set([...kept, ...inside])] };
    },
    click: { select: kept },
  });
}

export const select: State = (input, scene) => {
  const handled = onHandle(input, scene);
  if (handled || !("at" in input)) return handled ?? {};
  const shape = shapeAt(scene.shapes, input.at, scene.reach);
  if (input.type !== "down") return { hover: shape, cursor: shape ? "move" : "default" };
  if (!shape) return marquee(input.at, input.shift ? scene.selected : []);
  if (input.shift) return { select: toggled(scene.selected, shape) };
  const group = scene.selected.includes(shape) ? scene.selected : [shape];
  return { ...moving(group, input.at, { select: [shape] }), select: group };
};
