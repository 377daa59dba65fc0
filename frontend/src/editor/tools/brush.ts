/** The brush and the eraser. */
import { decodeMask, encodeMask, type Region } from "@/shapes/region";
import type { Bbox, Mask, Point, Shape } from "@/shapes/types";
import { bounds, overlap } from "../geometry/build";
import { stroke, subtract, union } from "../geometry/stroke";
import { committed, creation, replacement, type Edit, type Scene, type State, type Step } from "./machine";

const masksAmong = (shapes: readonly Shape[]) => shapes.filter((shape): shape is Shape & Mask => shape.kind === "mask");

/** Carries `work` along the pointer's path until the release. */
function sweeping<T>(
  work: T,
  extend: (work: T, from: Point, to: Point, scene: Scene) => T,
  show: (work: T, scene: Scene) => Edit | undefined,
  drop: (edit: Edit | undefined, scene: Scene) => Step,
): State {
  const state =
    (done: T, last?: Point): State =>
    (input, scene) => {
      const at = "at" in input ? input.at : last;
      const now = at ? extend(done, last ?? at, at, scene) : done;
      const preview = show(now, scene);
      return input.type === "up" || input.type === "finish" ? drop(preview, scene) : { next: state(now, at), preview };
    };
  return state(work);
}

/** Adds to the selected mask, or starts a new one. */
const paint: State = (input, scene) => {
  const target = scene.selected.length === 1 ? masksAmong(scene.selected)[0] : undefined;
  return sweeping<Region>(
    target ? decodeMask(target) : { top: 0, rows: [] },
    (region, from, to, { brush, size }) => union(region, stroke(from, to, brush, size)),
    (region, now) => {
      const mask = encodeMask(region);
      return target && mask ? replacement(target, mask) : creation(mask, now);
    },
    committed,
  )(input, scene);
};

type Remains = ReadonlyMap<Shape, { region: Region; shape: Shape | null }>;

/** Takes from the selected masks, or from all if none is selected. */
const erase: State = (input, scene) => {
  const chosen = masksAmong(scene.selected);
  const targets = chosen.length ? chosen : masksAmong(scene.shapes);
  const extend = (before: Remains, from: Point, to: Point, { brush, size }: Scene): Remains => {
    const [cut, after, [x0, y0, x1, y1]] = [stroke(from, to, brush, size), new Map(before), bounds([from, to])];
    const swept: Bbox = [x0 - brush, y0 - brush, x1 + brush, y1 + brush];
    for (const target of targets.filter(({ bbox }) => overlap(bbox, swept))) {
      const whole = before.get(target)?.region ?? decodeMask(target);
      const region = subtract(whole, cut);
      if (region === whole) continue;
      const mask = encodeMask(region);
      after.set(target, { region, shape: mask && { ...target, ...mask } });
    }
    return after;
  };
  const show = (remains: Remains): Edit | undefined =>
    remains.size
      ? { remove: [...remains.keys()], add: [...remains.values()].flatMap(({ shape }) => shape ?? []) }
      : undefined;
  return sweeping<Remains>(new Map(), extend, show, chosen.length ? committed : (commit) => ({ commit }))(input, scene);
};

export const brush: State = (input, scene) => (input.type === "down" ? (input.alt ? erase : paint)(input, scene) : {});

export const eraser: State = (input, scene) => (input.type === "down" ? erase(input, scene) : {});
