import { coarsen, spans, type Region } from "@/shapes/region";
import { trace, traceLine } from "@/shapes/trace";
import type { Bbox, Point, Shape, Size } from "@/shapes/types";
import { extent, overlap, square } from "../geometry/build";
import type { Handle } from "../geometry/handles";
import { toScreen, visibleArea, type Camera } from "./camera";

/** A name that is `lit` is dark on white. */
export type Look = { colour: string; name: string; lit?: boolean };
type Style = {
  lookOf: (shape: Shape) => Look;
  bold?: boolean;
  fill?: boolean;
  names?: boolean;
  dashed?: boolean;
  dotted?: boolean;
};

const SHADOW = "rgb(0 0 0 / 55%)";
const PIN = "#fd7e14";
const POINT_RADIUS = 4;
const MOST_NAMES = 40;
/** In screen pixels. The name of a smaller shape would hide its neighbours. */
const SMALLEST_NAMED = 50;
/** Above this many vertices in view, outlines are one device pixel wide, which browsers draw many times faster. */
const MOST_BOLD_VERTICES = 1500;

const paths = new WeakMap<Shape, Path2D[]>();

/** A mask has one path for each level of detail. */
function pathOf(shape: Shape, detail: number): Path2D {
  const [levels, level] = [paths.get(shape) ?? [], shape.kind === "mask" ? detail : 0];
  if (!levels.length) paths.set(shape, levels);
  return (levels[level] ??= trace(shape, 0, 2 ** level));
}

const vertices = (shape: Shape, detail: number) =>
  "runs" in shape ? shape.runs.length / 2 ** detail : "points" in shape ? shape.points.length : 8;

/** Draws one frame on one canvas. It takes image positions; widths are in screen pixels. */
export class Painter {
  constructor(
    private context: CanvasRenderingContext2D,
    private camera: Camera,
    private screen: Size,
  ) {}

  /** How often the image can be halved before its pixels are larger than the device's. */
  private get detail(): number {
    return Math.max(Math.floor(-Math.log2(this.camera.scale * devicePixelRatio)), 0);
  }

  shapes(all: readonly Shape[], { lookOf, bold, fill, names, dashed, dotted }: Style): void {
    const { context, camera, detail } = this;
    const area = visibleArea(camera, this.screen);
    const shapes = all.filter(({ bbox }) => overlap(bbox, area));
    const crowded = shapes.reduce((sum, shape) => sum + vertices(shape, detail), 0) > MOST_BOLD_VERTICES;
    this.inImage(() => {
      const dash = dashed ? [6, 4] : dotted ? [bold ? 4 : 2.5, 3.5] : [];
      context.setLineDash(dash.map((length) => length / camera.scale));
      context.lineWidth = 0.99 / (camera.scale * devicePixelRatio);
      let current = "";
      for (const shape of shapes) {
        const { colour } = lookOf(shape);
        if (colour !== current) context.strokeStyle = context.fillStyle = current = colour;
        const path = shape.kind === "point" ? trace(shape, POINT_RADIUS / camera.scale) : pathOf(shape, detail);
        if (fill && shape.kind !== "polyline") {
          context.globalAlpha = 0.3;
          context.fill(path, "evenodd");
          context.globalAlpha = 1;
        }
        if (crowded) context.stroke(path);
        else this.outline(path, colour, bold ? 2.25 : 1.5);
      }
    });
    if (!names || shapes.length > MOST_NAMES) return;
    const named = shapes.filter(({ bbox }) => bold || Math.max(...extent(bbox)) * camera.scale >= SMALLEST_NAMED);
    for (const shape of named) this.name(shape.bbox, lookOf(shape));
  }

  /** A see-through fill, in whole screen pixels so that its rows leave no seams. */
  region(region: Region, colour: string): void {
    const { context, camera, screen } = this;
    const step = 2 ** this.detail;
    const { top, rows } = coarsen(region, step);
    const place = (x: number, y: number) => toScreen(camera, [x * step, y * step]).map(Math.round) as [number, number];
    Object.assign(context, { fillStyle: colour, globalAlpha: 0.45 });
    rows.forEach((row, i) => {
      for (const [start, end] of spans(row)) {
        const [[x0, y0], [x1, y1]] = [place(start, top + i), place(end, top + i + 1)];
        if (y1 > 0 && y0 < screen[1]) context.fillRect(x0, y0, Math.max(x1 - x0, 1), y1 - y0);
      }
    });
    context.globalAlpha = 1;
  }

  line(points: readonly Point[], colour: string): void {
    const path = new Path2D();
    traceLine(path, points, false);
    this.inImage(() => this.outline(path, colour, 1.5));
    for (const point of points) this.dot(point, 2.5, "white");
  }

  marquee(bbox: Bbox): void {
    this.inImage(() => {
      this.context.setLineDash([4 / this.camera.scale]);
      this.outline(trace({ kind: "box", bbox }), "white", 1);
    });
  }

  handles(handles: readonly Handle[], colour: string): void {
    const area = visibleArea(this.camera, this.screen);
    for (const { at, role } of handles.filter((handle) => overlap(square(handle.at, 0), area))) {
      this.dot(at, role === "insert" ? 2.5 : 3.5, role === "insert" || role === "rotate" ? colour : "white");
    }
  }

  /** Two lines across the screen that stop short of the pointer, where the defect is. */
  crosshair(at: Point): void {
    const [[x, y], [width, height], gap] = [
      toScreen(this.camera, at).map(Math.floor) as [number, number],
      this.screen,
      12,
    ];
    for (const [colour, shift] of [["rgb(0 0 0 / 30%)", 1] as const, ["rgb(255 255 255 / 55%)", 0] as const]) {
      this.context.fillStyle = colour;
      this.context.fillRect(0, y + shift, x - gap, 1);
      this.context.fillRect(x + gap, y + shift, width, 1);
      this.context.fillRect(x + shift, 0, 1, y - gap);
      this.context.fillRect(x + shift, y + gap, 1, height);
    }
  }

  ring(center: Point, radius: number, colour: string): void {
    this.inImage(() =>
      this.outline(trace({ kind: "circle", bbox: square(center, radius), center, radius }), colour, 1),
    );
  }

  pin(at: Point, number: number): void {
    const [x, y] = toScreen(this.camera, at);
    this.dot(at, 2.5, PIN);
    this.dot([at[0], at[1] - 17 / this.camera.scale], 11, PIN);
    Object.assign(this.context, { font: "700 12px system-ui, sans-serif", fillStyle: "white" });
    this.context.fillText(String(number), x - this.context.measureText(String(number)).width / 2, y - 13);
  }

  private name(bbox: Bbox, look: Look): void {
    const [x, top] = toScreen(this.camera, [bbox[0], bbox[1]]);
    const below = top + extent(bbox)[1] * this.camera.scale + 5;
    this.badge(look, [x, top >= 21 ? top - 21 : below < this.screen[1] - 16 ? below : 2]);
  }

  private badge({ name, colour, lit }: Look, [left, y]: Point): void {
    const { context } = this;
    context.font = "500 11px system-ui, sans-serif";
    const width = context.measureText(name).width + 11;
    const x = Math.max(Math.min(left, this.screen[0] - width), 0);
    context.fillStyle = lit ? "white" : "rgb(0 0 0 / 65%)";
    context.fillRect(x, y, width, 16);
    context.fillStyle = colour;
    context.fillRect(x, y, 3, 16);
    context.fillStyle = lit ? "black" : "white";
    context.fillText(name, x + 7, y + 12);
  }

  dot(at: Point, radius: number, colour: string): void {
    const { context } = this;
    context.beginPath();
    context.arc(...toScreen(this.camera, at), radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: colour, strokeStyle: "black", lineWidth: 1 });
    context.fill();
    context.stroke();
  }

  /** With a dark edge, so that it shows on any grey. */
  private outline(path: Path2D, colour: string, width: number): void {
    const { context, camera } = this;
    Object.assign(context, { strokeStyle: SHADOW, lineWidth: (width + 1.25) / camera.scale }).stroke(path);
    Object.assign(context, { strokeStyle: colour, lineWidth: width / camera.scale }).stroke(path);
  }

  private inImage(draw: () => void): void {
    const { context, camera } = this;
    context.save();
    context.transform(camera.scale, 0, 0, camera.scale, ...camera.offset);
    context.miterLimit = 2;
    draw();
    context.restore();
  }
}
