/** Sets of pixels as spans along rows. Their cost follows the outline, not the area, so a huge mask stays cheap. */
import type { Mask, Point } from "./types";

/** The x at which each span of a row starts and ends, in rising order. */
export type Row = readonly number[];
export type Region = { top: number; rows: readonly Row[] };

export const rowAt = (region: Region, y: number): Row => region.rows[y - region.top] ?? [];

export function* spans(row: Row): Generator<readonly [start: number, end: number]> {
  for (let i = 0; i < row.length; i += 2) yield [row[i] as number, row[i + 1] as number];
}

/** The pixels of two rows for which `keep` holds. It must not hold for a pixel that is in neither. */
export function combineRows(a: Row, b: Row, keep: (inA: boolean, inB: boolean) => boolean): Row {
  const row: number[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const x = Math.min(a[i] ?? Infinity, b[j] ?? Infinity);
    if (a[i] === x) i++;
    if (b[j] === x) j++;
    if (keep(i % 2 === 1, j % 2 === 1) !== (row.length % 2 === 1)) row.push(x);
  }
  return row;
}

export const onlyFirst = (inA: boolean, inB: boolean) => inA && !inB;

export const either = (inA: boolean, inB: boolean) => inA || inB;

export function decodeMask({ bbox: [left, top, right, bottom], runs }: Mask): Region {
  const width = right - left;
  const rows = Array.from({ length: bottom - top }, (): number[] => []);
  let start = 0;
  runs.forEach((run, index) => {
    const end = start + run;
    while (index % 2 === 1 && start < end) {
      const row = rows[Math.floor(start / width)] as number[];
      const x = left + (start % width);
      const length = Math.min(end - start, right - x);
      if (row.at(-1) === x) row.pop();
      else row.push(x);
      row.push(x + length);
      start += length;
    }
    start = end;
  });
  return { top, rows };
}

/** The mask cropped to its pixels, or null if there are none. */
export function encodeMask(region: Region): Mask | null {
  const first = region.rows.findIndex((row) => row.length > 0);
  if (first < 0) return null;
  const rows = region.rows.slice(first, region.rows.findLastIndex((row) => row.length > 0) + 1);
  const left = rows.reduce((x, row) => Math.min(x, row[0] ?? x), Infinity);
  const right = rows.reduce((x, row) => Math.max(x, row.at(-1) ?? x), -Infinity);
  const changes: number[] = [];
  rows.forEach((row, y) => {
    for (const x of row) {
      const offset = y * (right - left) + x - left;
      if (changes.at(-1) === offset) changes.pop();
      else changes.push(offset);
    }
  });
  const total = rows.length * (right - left);
  if (changes.at(-1) !== total) changes.push(total);
  const top = region.top + first;
  const runs = changes.map((offset, i) => offset - (changes[i - 1] ?? 0));
  return { kind: "mask", bbox: [left, top, right, top + rows.length], runs };
}

/** The cells of a grid, `step` pixels wide, that hold any of the region. A hairline therefore stays visible. */
export function coarsen(region: Region, step: number): Region {
  if (step === 1) return region;
  const top = Math.floor(region.top / step);
  const rows = Array.from({ length: Math.ceil((region.top + region.rows.length) / step) - top }, (): Row => []);
  region.rows.forEach((row, y) => {
    const cells: number[] = [];
    for (const [start, end] of spans(row)) {
      if (Math.floor(start / step) <= (cells.at(-1) ?? -Infinity)) cells.pop();
      else cells.push(Math.floor(start / step));
      cells.push(Math.ceil(end / step));
    }
    const index = Math.floor((region.top + y) / step) - top;
    rows[index] = combineRows(rows[index] as Row, cells, either);
  });
  return { top, rows };
}

/** Closed loops along the pixel edges: clockwise around pixels and anticlockwise around holes. */
export function contours(region: Region): Point[][] {
  // Every vertical edge joins the end of one horizontal edge to the start of another. Going down any x, the nth end
  // therefore belongs to the nth start.
  type Edge = { from: number; to: number; y: number; next?: Edge };
  const columns = new Map<number, { starts: Edge[]; ends: Edge[] }>();
  const column = (x: number) => columns.get(x) ?? columns.set(x, { starts: [], ends: [] }).get(x);
  const edges: Edge[] = [];
  const add = (edge: Edge) => {
    edges.push(edge);
    column(edge.from)?.starts.push(edge);
    column(edge.to)?.ends.push(edge);
  };
  for (let y = region.top; y <= region.top + region.rows.length; y++) {
    const [above, below] = [rowAt(region, y - 1), rowAt(region, y)];
    for (const [from, to] of spans(combineRows(below, above, onlyFirst))) add({ from, to, y });
    for (const [to, from] of spans(combineRows(above, below, onlyFirst))) add({ from, to, y });
  }
  for (const { starts, ends } of columns.values()) ends.forEach((edge, i) => (edge.next = starts[i]));

  const loops: Point[][] = [];
  for (let edge of edges) {
    const loop: Point[] = [];
    while (edge.next) {
      const { next } = edge;
      loop.push([edge.from, edge.y], [edge.to, edge.y]);
      edge.next = undefined;
      edge = next;
    }
    if (loop.length) loops.push(loop);
  }
  return loops;
}
