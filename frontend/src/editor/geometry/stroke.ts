/** The pixels that a round brush covers. */
import { combineRows, either, onlyFirst, rowAt, type Region, type Row } from "@/shapes/region";
import type { Point, Size } from "@/shapes/types";
import { distance, minus, plus, whole } from "./build";

/** An odd brush sits on a pixel's centre and an even one on a corner, so that a dab is always equally wide. */
export const brushCentre = (at: Point, diameter: number): Point =>
  diameter % 2 ? [Math.floor(at[0]) + 0.5, Math.floor(at[1]) + 0.5] : whole(at);

/** The pixels of the image whose centres lie within half of `diameter` of the line between two points. */
export function stroke(from: Point, to: Point, diameter: number, [width, height]: Size): Region {
  const [a, b, radius] = [brushCentre(from, diameter), brushCentre(to, diameter), diameter / 2];
  const [dx, dy] = minus(b, a);
  const scale = radius / (distance(a, b) || 1);
  const flanks = [plus(a, [-dy * scale, dx * scale]), plus(a, [dy * scale, -dx * scale])];
  const top = Math.max(Math.floor(Math.min(a[1], b[1]) - radius), 0);
  const bottom = Math.min(Math.ceil(Math.max(a[1], b[1]) + radius), height);

  const rows = Array.from({ length: Math.max(bottom - top, 0) }, (_, i): Row => {
    const y = top + i + 0.5;
    const crossings: number[] = [];
    for (const [cx, cy] of [a, b]) {
      const half = Math.sqrt(radius ** 2 - (y - cy) ** 2);
      if (half >= 0) crossings.push(cx - half, cx + half);
    }
    for (const [fx, fy] of flanks) {
      const along = (y - fy) / dy;
      if (along >= 0 && along <= 1) crossings.push(fx + along * dx);
    }
    const start = Math.max(Math.ceil(Math.min(...crossings) - 0.5), 0);
    const end = Math.min(Math.floor(Math.max(...crossings) + 0.5), width);
    return start < end ? [start, end] : [];
  });
  return { top, rows };
}

export function union(a: Region, b: Region): Region {
  if (!a.rows.length || !b.rows.length) return a.rows.length ? a : b;
  const top = Math.min(a.top, b.top);
  const length = Math.max(a.top + a.rows.length, b.top + b.rows.length) - top;
  const rows = Array.from({ length }, (_, i) => {
    const [first, second] = [rowAt(a, top + i), rowAt(b, top + i)];
    return second.length ? combineRows(first, second, either) : first;
  });
  return { top, rows };
}

/** `a` itself if `b` takes nothing from it. */
export function subtract(a: Region, b: Region): Region {
  const rows = a.rows.map((row, i) => {
    const cut = rowAt(b, a.top + i);
    const rest = cut.length ? combineRows(row, cut, onlyFirst) : row;
    return rest.length === row.length && rest.every((x, j) => x === row[j]) ? row : rest;
  });
  return rows.every((row, i) => row === a.rows[i]) ? a : { top: a.top, rows };
}
