import type { Point } from "@/shapes/types";
import { distance } from "../geometry/build";
import type { Preview, Scene, State, Step } from "./machine";

type Drag<T> = {
  show: (to: Point, scene: Scene) => T | undefined;
  drop: (shown: T | undefined, scene: Scene) => Step;
  click?: Step;
  cursor?: string;
};

/** From press to release. Until the pointer has left the place of the press it is a click, since hands shake. */
export function dragging<T extends Preview>(from: Point, { show, drop, click = {}, cursor }: Drag<T>): Step {
  const state =
    (moved: boolean, preview?: T): State =>
    (input, scene) => {
      if (input.type !== "move" && input.type !== "up") return { next: state(moved, preview), preview, cursor };
      const away = moved || distance(from, input.at) > scene.reach / 2;
      const shown = away ? show(input.at, scene) : undefined;
      if (input.type === "move") return { next: state(away, shown), preview: shown, cursor };
      return away ? drop(shown, scene) : click;
    };
  return { next: state(false), cursor };
}
