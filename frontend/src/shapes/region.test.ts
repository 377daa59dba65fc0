import fc from "fast-check";
import { expect, test } from "vitest";
import { coarsen, contours, decodeMask, encodeMask, rowAt, type Region } from "./region";
import type { Point } from "./types";

const bitmaps = fc.array(fc.array(fc.boolean(), { minLength: 6, maxLength: 6 }), { minLength: 1, maxLength: 6 });
const toRegion = (bitmap: boolean[][]): Region => ({
  top: 3,
  rows: bitmap.map((row) => [...row, false].flatMap((on, x) => (on !== (row[x - 1] ?? false) ? [x + 10] : []))),
});

function winding(loops: Point[][], x: number, y: number) {
  const sides = loops.flatMap((loop) => loop.map((a, i) => [a, loop[(i + 1) % loop.length]]));
  const crossing = sides.filter(([a, b]) => a[0] > x && a[1] < y !== b[1] < y);
  return crossing.reduce((sum, [a, b]) => sum + Math.sign(b[1] - a[1]), 0);
}

test("a mask is cropped to its pixels, with runs that continue across rows", () => {
  expect(encodeMask({ top: 4, rows: [[], [6, 8], [5, 7], []] })).toEqual({
    kind: "mask",
    bbox: [5, 5, 8, 7],
    runs: [1, 4, 1],
  });
  expect(encodeMask({ top: 0, rows: [[]] })).toBeNull();
});

test("encoding and decoding keep every pixel", () => {
  const property = fc.property(bitmaps.map(toRegion), (region) => {
    const mask = encodeMask(region);
    fc.pre(mask !== null);
    const [x0, y0, x1, y1] = mask.bbox;
    expect(mask.runs.reduce((a, b) => a + b)).toBe((x1 - x0) * (y1 - y0));
    for (let y = 0; y < 12; y++) expect(rowAt(decodeMask(mask), y)).toEqual(rowAt(region, y));
  });
  fc.assert(property, { seed: 1 });
});

test("a coarser grid has just the cells that hold a pixel", () => {
  const property = fc.property(bitmaps, (bitmap) => {
    const cells = bitmap.flatMap((row, y) => row.flatMap((on, x) => (on ? `${(x + 10) >> 1},${(y + 3) >> 1}` : [])));
    const loops = contours(coarsen(toRegion(bitmap), 2));
    for (let i = 0; i < 36; i++) {
      const [x, y] = [4 + (i % 6), Math.floor(i / 6)];
      expect(winding(loops, x + 0.5, y + 0.5)).toBe(Number(cells.includes(`${x},${y}`)));
    }
  });
  fc.assert(property, { seed: 1 });
});

test("contours enclose exactly the pixels, and run only along their edges", () => {
  const property = fc.property(bitmaps, (bitmap) => {
    const loops = contours(toRegion(bitmap));
    expect(bitmap.map((row, y) => row.map((_, x) => winding(loops, x + 10.5, y + 3.5)))).toEqual(
      bitmap.map((row) => row.map(Number)),
    );
    const on = (x: number, y: number) => Number(bitmap[y]?.[x] ?? false);
    const exposed = bitmap.flatMap((row, y) =>
      row.map((_, x) => on(x, y) * (4 - on(x - 1, y) - on(x + 1, y) - on(x, y - 1) - on(x, y + 1))),
    );
    const sides = loops.flatMap((loop) =>
      loop.map(([x, y], i) => Math.hypot(x - loop.at(i - 1)[0], y - loop.at(i - 1)[1])),
    );
    expect(sides.reduce((a, b) => a + b, 0)).toBe(exposed.reduce((a, b) => a + b));
  });
  fc.assert(property, { seed: 1 });
});
