import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeMask, rowAt, spans, type Region } from "@/shapes/region";
import type { Point } from "@/shapes/types";
import { aim, toImage, toScreen, zoom } from "../view/camera";
import { lookupTable, PLAIN } from "../view/tone";
import { allowedMove, box, circle, ellipse, path, translate } from "./build";
import { handles } from "./handles";
import { shapeAt, touch } from "./hit";
import { brushCentre, stroke, subtract, union } from "./stroke";

const check = (property: fc.IProperty<unknown>) => fc.assert(property, { seed: 1 });
const coordinate = fc.integer({ min: -50, max: 350 }).map((tenths) => tenths / 10);
const point = fc.tuple(coordinate, coordinate);
const diameter = fc.integer({ min: 1, max: 12 });
const strokes = fc.tuple(point, point, diameter).map(([a, b, size]) => stroke(a, b, size, [30, 30]));
const has = (region: Region, [x, y]: Point) => [...spans(rowAt(region, y))].some(([from, to]) => from <= x && x < to);
const pixels = Array.from({ length: 32 * 32 }, (_, i): Point => [(i % 32) - 1, Math.floor(i / 32) - 1]);

test("a stroke covers the pixels within its radius, and none outside the image", () => {
  check(
    fc.property(point, point, diameter, (a, b, size) => {
      const region = stroke(a, b, size, [30, 30]);
      const points = [brushCentre(a, size), brushCentre(b, size)];
      const line = { kind: "polyline", bbox: [-99, -99, 99, 99], points } as const;
      return pixels.every(([x, y]) => {
        const near = (slack: number) => touch(line, [x + 0.5, y + 0.5], size / 2 + slack) !== null;
        const inImage = Math.min(x, y) >= 0 && Math.max(x, y) < 30;
        return has(region, [x, y]) ? inImage && near(1e-9) : !(inImage && near(-1e-9));
      });
    }),
  );
});

test("a dab is as wide as the brush wherever it falls", () => {
  check(
    fc.property(point, diameter, ([x, y], size) => {
      const [x0, y0, x1, y1] = encodeMask(stroke([x + 20, y + 20], [x + 20, y + 20], size, [99, 99])).bbox;
      expect([x1 - x0, y1 - y0]).toEqual([size, size]);
    }),
  );
});

test("union and subtraction work pixel by pixel", () => {
  check(
    fc.property(strokes, strokes, (a, b) => {
      const [both, rest] = [union(a, b), subtract(a, b)];
      return pixels.every(
        (at) => has(both, at) === (has(a, at) || has(b, at)) && has(rest, at) === (has(a, at) && !has(b, at)),
      );
    }),
  );
});

test("a stroke across a line-scan image takes two numbers a row", () => {
  const mask = encodeMask(stroke([0, 0], [8192, 20000], 9, [8192, 20000]));
  expect(mask.bbox).toEqual([0, 0, 8192, 20000]);
  expect(mask.runs).toHaveLength(2 * 20000);
});

test("a turned ellipse has the box and the inside that the server gives it", () => {
  const shape = ellipse([50, 50], [20, 5], Math.PI / 2);
  shape.bbox.forEach((edge, i) => expect(edge).toBeCloseTo([45, 30, 55, 70][i]));
  expect([touch(shape, [50, 62], 1), touch(shape, [55, 50], 1), touch(shape, [54.9, 69], 1)]).toEqual([
    "inside",
    "outline",
    null,
  ]);
});

test("dragging a handle to where it is changes nothing", () => {
  const shapes = [
    box([2, 3], [80, 90]),
    circle([40, 40], 9.5),
    ellipse([40, 40], [20, 8], 0.5),
    path("polygon", [
      [0, 0],
      [9, 1],
      [4, 7],
    ]),
  ];
  for (const shape of shapes) {
    for (const handle of handles(shape, 1)) {
      handle.dragTo(handle.at).bbox.forEach((edge, i) => expect(edge).toBeCloseTo(shape.bbox[i]));
    }
  }
});

test("moves stay in the image and can be taken back exactly", () => {
  check(
    fc.property(point, (by) => {
      const shape = path("polygon", [
        [1.1, 2.2],
        [9.3, 2.7],
        [4.9, 8.1],
      ]);
      const [dx, dy] = allowedMove([shape], by, [20, 20]);
      const moved = translate(shape, [dx, dy]);
      expect(moved.bbox.every((edge) => edge >= 0 && edge <= 20)).toBe(true);
      expect(translate(moved, [-dx, -dy])).toEqual(shape);
    }),
  );
});

test("a shape inside another can be picked, and so can the outer one by its outline", () => {
  const [outer, inner] = [box([0, 0], [100, 100]), box([1, 40], [60, 60])];
  expect(shapeAt([inner, outer], [30, 50], 2)).toBe(inner);
  expect(shapeAt([inner, outer], [80, 80], 2)).toBe(outer);
  expect(shapeAt([outer, box([90, 10], [120, 20])], [100, 15], 2)).toBe(outer);
});

test("zooming keeps the pixel under the pointer", () => {
  check(
    fc.property(point, fc.integer({ min: -9, max: 9 }), (place, steps) => {
      const before = aim(1.7, [10, 20], [300, 200]);
      const after = zoom(before, 2 ** steps, place, [2048, 1000], [800, 600]);
      toScreen(after, toImage(before, place)).forEach((value, i) => expect(value).toBeCloseTo(place[i]));
    }),
  );
});

test("a narrow window tells neighbouring 16-bit values apart, and the plain tone changes no 8-bit value", () => {
  const table = lookupTable({ ...PLAIN, window: [3000, 3003] }, 16, [0, 4095]);
  expect([...table.subarray(2999, 3005)]).toEqual([0, 0, 85, 170, 255, 255]);
  expect(lookupTable(PLAIN, 8, [0, 255]).every((grey, value) => grey === value)).toBe(true);
});
