import { expect, test } from "vitest";
import type { Shape } from "@/shapes/types";
import { TOOLS, type ToolName } from ".";
import type { Scene, Step } from "./machine";

const label = { class: "dent", class_id: 1 };

/** Plays a gesture such as "down 1 2, up 3 4" and gives its last step. */
function play(tool: ToolName, gesture: string, scene: Partial<Scene> = {}): Step {
  const whole: Scene = { size: [100, 100], shapes: [], selected: [], label, reach: 2, brush: 1, ...scene };
  return gesture.split(", ").reduce<Step>((step, event) => {
    const [type, x, y, modifier] = event.split(" ");
    const input = x ? { type, at: [Number(x), Number(y)], [modifier]: true } : { type };
    return (step.next ?? TOOLS[tool].start)(input, whole);
  }, {});
}

const drawn = (...gesture: Parameters<typeof play>) => play(...gesture).commit?.add[0];
const only = (shape: Shape) => ({ shapes: [shape], selected: [shape] });
const clicks = (...places: string[]) => places.map((place) => `down ${place}, up ${place}`).join(", ");
const square: Shape = { ...label, kind: "box", bbox: [10, 10, 40, 40], attributes: { difficult: true } };

test("a box snaps to pixel edges and stops at the image's edge", () => {
  expect(drawn("box", "down 20.4 30.6, move 50 50, up 140 -8")).toEqual({
    ...label,
    kind: "box",
    bbox: [20, 0, 100, 31],
  });
});

test("a shaky click selects and draws nothing", () => {
  expect(play("box", "down 20 20, move 20.7 20.6, up 20.7 20.6", { shapes: [square] })).toEqual({ select: [square] });
});

test("a box dragged through its opposite side turns over, and keeps its attributes", () => {
  expect(drawn("box", "down 40 25, up 4 70", only(square))).toEqual({ ...square, bbox: [4, 10, 10, 40] });
});

test("a polygon closes on its first vertex, on a double click or on request", () => {
  const start = clicks("10 10", "30 10", "30 30");
  for (const end of ["down 11 11", "down 30 30", "finish"]) {
    expect(drawn("polygon", `${start}, ${end}`)).toMatchObject({
      points: [
        [10, 10],
        [30, 10],
        [30, 30],
      ],
    });
  }
  expect(play("polygon", `${start}, back, finish`)).toEqual({});
});

test("a held pointer traces vertices", () => {
  expect(drawn("polyline", "down 0 0, move 1 0, move 5 0, move 6 1, move 9 4, up 9 4, finish").points).toHaveLength(3);
});

test("vertices are added and removed, but a polygon keeps three", () => {
  const triangle = drawn("polygon", `${clicks("10 10", "50 10", "50 50")}, finish`);
  const four = drawn("select", "down 30 30, up 10 50", only(triangle));
  expect(four.points).toEqual([
    [10, 10],
    [50, 10],
    [50, 50],
    [10, 50],
  ]);
  expect(drawn("select", "down 10 50 alt", only(four))).toEqual(triangle);
  expect(drawn("select", "down 10 10 alt", only(triangle))).toBeUndefined();
});

test("the marquee selects what it encloses, and the selection moves as one", () => {
  const other: Shape = { ...square, bbox: [60, 60, 90, 90] };
  const shapes = [square, other];
  expect(play("select", "down 0 0, up 70 70", { shapes }).select).toEqual([square]);
  expect(play("select", "down 70 70 shift", { shapes, selected: [square] }).select).toEqual(shapes);
  const moved = play("select", "down 20 20, up 60 23", { shapes, selected: shapes }).commit.add;
  expect(moved.map(({ bbox }) => bbox)).toEqual([
    [20, 13, 50, 43],
    [70, 63, 100, 93],
  ]);
});

test("the brush adds to the selected mask, and the eraser removes a mask that it empties", () => {
  const line = drawn("brush", "down 5.2 5.9, up 8.5 5.1");
  expect(line).toMatchObject({ bbox: [5, 5, 9, 6], runs: [0, 4] });
  expect(drawn("brush", "down 5 6, up 5 6", only(line))).toMatchObject({ bbox: [5, 5, 9, 7], runs: [0, 5, 3] });
  expect(drawn("eraser", "down 6 0, up 6 9", { shapes: [line] })).toMatchObject({ runs: [0, 1, 1, 2] });
  expect(play("eraser", "down 0 5, up 20 5", { shapes: [line] }).commit).toEqual({ remove: [line], add: [] });
  expect(play("eraser", "down 0 6, up 20 6", { shapes: [line] }).commit).toBeUndefined();
});
