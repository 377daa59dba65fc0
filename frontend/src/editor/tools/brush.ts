/** The brush and the eraser. Masks change only on release, so a stroke costs the same beside any mask. */
import { decodeMask, encodeMask, type Region } from "@/shapes/region";
import type { Mask, Point, Shape } from "@/shapes/types";
import { overlap } from "../geometry/build";
import { stroke, subtract, union } from "../geometry/stroke";
import { committed, creation, replacement, type Edit, type Scene, type State, type Step } from "./machine";

const masksAmong = (shapes: readonly Shape[]) => shapes.filter((shape): shape is Shape & Mask => shape.kind === "mask");

/** Adds to the selected mask, or starts a new one. */
function paint(swept: Region, scene: Scene): Step {
  const target = scene.selected.length === 1 ? masksAmong(scene.selected)[0] : undefined;
  const mask = encodeMask(target ? union(decodeMask(target), swept) : swept);
  return committed(target && mask ? replacement(target, mask) : creation(mask, scene));
}

/** Takes from the selected masks, or from all if none is selected. */
function erase(swept: Region, scene: Scene): Step {
  const [chosen, cut] = [masksAmong(scene.selected), encodeMask(swept)];
  const edits = (chosen.length ? chosen : masksAmong(scene.shapes)).flatMap<Edit>((target) => {
    if (!cut || !overlap(cut.bbox, target.bbox)) return [];
    const whole = decodeMask(target);
    const rest = subtract(whole, swept);
    if (rest === whole) return [];
    const mask = encodeMask(rest);
    return mask ? replacement(target, mask) : { remove: [target], add: [] };
  });
  if (!edits.length) return {};
  const commit = { remove: edits.flatMap(({ remove }) => remove), add: edits.flatMap(({ add }) => add) };
  return chosen.length ? committed(commit) : { commit };
}

function sweeping(erases: boolean, before: Region, from: Point): State {
  return (input, scene) => {
    const to = "at" in input ? input.at : from;
    const region = union(before, stroke(from, to, scene.brush, scene.size));
    if (input.type === "up" || input.type === "finish") return (erases ? erase : paint)(region, scene);
    return { next: sweeping(erases, region, to), preview: { swept: { region, erases } } };
  };
}

const sweep =
  (erases: boolean): State =>
  (input, scene) =>
    input.type === "down" ? sweeping(erases || !!input.alt, { top: 0, rows: [] }, input.at)(input, scene) : {};

export const brush = sweep(false);
export const eraser = sweep(true);
