import type { Bbox, Point, Size } from "@/shapes/types";
import { clamp } from "../geometry/build";
import { Store } from "../Store";
import { toScreen, visibleArea, type Camera } from "./camera";
import type { Tile } from "./Tile";
import { isPlain, lookupTable, usualRange, type Range, type Tone } from "./tone";

/** Level 0 holds the image's own pixels, and each further level is half as wide. The last is a single tile. */
export type Layout = { size: Size; depth: number; range: Range; levels: number; tileSize: number };
export type Address = readonly [level: number, column: number, row: number];

const MOST_TILES = 160;
const MOST_REQUESTS = 4;
const RETRY_MS = 2000;
const SAMPLES_ACROSS = 200;

/** An image's pixels, fetched tile by tile as they are looked at. Listeners hear of each tile that arrives. */
export class Picture extends Store<{ arrived: number }> {
  readonly size: Size;
  readonly depth: number;
  readonly range: Range;
  private tiles = new Map<string, Tile>();
  private requested = new Set<string>();
  private wanted: Record<"drawing" | "value", Address[]> = { drawing: [], value: [] };
  private lookup?: { tone: Tone; table: Uint8ClampedArray };

  constructor(
    private layout: Layout,
    private overview: Tile,
    private fetchTile: (address: Address) => Promise<Tile>,
  ) {
    super({ arrived: 0 });
    ({ size: this.size, depth: this.depth, range: this.range } = layout);
  }

  /** `camera` and `screen` are in device pixels. Coarser tiles stand in for those that have not arrived. */
  draw(context: CanvasRenderingContext2D, camera: Camera, screen: Size, tone: Tone): void {
    if (this.lookup?.tone !== tone) this.lookup = { tone, table: lookupTable(tone, this.depth, this.range) };
    const area = visibleArea(camera, screen);
    this.want("drawing", this.covering(area, this.levelFor(camera.scale)));
    const layers = [this.wanted.drawing];
    for (let level = this.levelFor(camera.scale) + 1; layers[0]?.some((address) => !this.tile(address)); level++) {
      layers.unshift(this.covering(area, level));
    }
    for (const address of layers.flat()) {
      const tile = this.tile(address);
      if (!tile) continue;
      const [step, [left, top]] = [2 ** address[0], this.corner(address)];
      const [x0, y0] = [
        Math.max(Math.floor((area[0] - left) / step), 0),
        Math.max(Math.floor((area[1] - top) / step), 0),
      ];
      const x1 = Math.min(Math.ceil((area[2] - left) / step), tile.width);
      const y1 = Math.min(Math.ceil((area[3] - top) / step), tile.height);
      // Whole device pixels leave no seam between tiles.
      const place = (x: number, y: number) =>
        toScreen(camera, [Math.min(left + x * step, this.size[0]), Math.min(top + y * step, this.size[1])]).map(
          Math.round,
        );
      const [sx0, sy0, sx1, sy1] = [...place(x0, y0), ...place(x1, y1)] as unknown as Bbox;
      context.imageSmoothingEnabled = camera.scale < 1;
      context.imageSmoothingQuality = camera.scale * step < 0.5 ? "medium" : "low";
      const source = tile.drawable(this.lookup.table, isPlain(tone));
      context.drawImage(source, x0, y0, x1 - x0, y1 - y0, sx0, sy0, sx1 - sx0, sy1 - sy0);
    }
  }

  /** Whether the last drawing had all its tiles. */
  get sharp(): boolean {
    return this.wanted.drawing.every((address) => this.tile(address));
  }

  /** Fetches the tiles that a view will need. */
  prepare(camera: Camera, screen: Size): void {
    this.want("drawing", this.covering(visibleArea(camera, screen), this.levelFor(camera.scale)));
  }

  /** The stored value of a pixel; undefined outside the image, and until its tile has arrived. */
  valueAt(at: Point): number[] | undefined {
    this.want("value", this.covering([...at, ...at], 0));
    return this.sample(at, 0);
  }

  /** The range of nearly all values in view. */
  rangeIn(camera: Camera, screen: Size): Range | null {
    const [x0, y0, x1, y1] = visibleArea(camera, screen);
    const across = (from: number, to: number, side: number) => {
      const [start, end] = [Math.max(from, 0), Math.min(to, side)];
      return Array.from({ length: SAMPLES_ACROSS }, (_, i) => start + ((i + 0.5) * (end - start)) / SAMPLES_ACROSS);
    };
    const [columns, level] = [across(x0, x1, this.size[0]), this.levelFor(camera.scale)];
    return usualRange(
      across(y0, y1, this.size[1]).flatMap((y) =>
        columns.flatMap((x) => this.sample([x, y], level) ?? this.sample([x, y], this.layout.levels - 1) ?? []),
      ),
    );
  }

  private sample(at: Point, level: number): number[] | undefined {
    const [address] = this.covering([...at, ...at], level);
    const inTile = (position: number) => Math.floor(position / 2 ** level) % this.layout.tileSize;
    return address && this.tile(address)?.valueAt(inTile(at[0]), inTile(at[1]));
  }

  private levelFor(scale: number): number {
    return clamp(Math.floor(-Math.log2(scale)), 0, this.layout.levels - 1);
  }

  private corner([level, column, row]: Address): Point {
    const span = this.layout.tileSize * 2 ** level;
    return [column * span, row * span];
  }

  private covering([x0, y0, x1, y1]: Bbox, level: number): Address[] {
    const span = this.layout.tileSize * 2 ** level;
    const indices = (from: number, to: number, side: number) => {
      const [first, last] = [Math.floor(Math.max(from, 0) / span), Math.floor(Math.min(to, side - 1) / span)];
      return from < side ? Array.from({ length: Math.max(last - first + 1, 0) }, (_, i) => first + i) : [];
    };
    const columns = indices(x0, x1, this.size[0]);
    return indices(y0, y1, this.size[1]).flatMap((row) => columns.map((column): Address => [level, column, row]));
  }

  private tile(address: Address): Tile | undefined {
    return address[0] === this.layout.levels - 1 ? this.overview : this.tiles.get(String(address));
  }

  /** Replaces the earlier wish, so that tiles which the user has zoomed past are never fetched. */
  private want(purpose: "drawing" | "value", addresses: Address[]): void {
    this.wanted[purpose] = addresses;
    this.fetchWanted();
  }

  private fetchWanted(): void {
    for (const address of [...this.wanted.drawing, ...this.wanted.value]) {
      if (this.requested.size >= MOST_REQUESTS) return;
      if (!this.tile(address) && !this.requested.has(String(address))) void this.fetch(address);
    }
  }

  private async fetch(address: Address): Promise<void> {
    const key = String(address);
    this.requested.add(key);
    const tile = await this.fetchTile(address).catch(() => null);
    if (!tile) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    this.requested.delete(key);
    if (tile) {
      const inView = new Set(this.wanted.drawing.map(String));
      const spare = [...this.tiles.keys()].filter((other) => !inView.has(other));
      for (const other of spare.slice(0, -MOST_TILES)) this.tiles.delete(other);
      this.tiles.set(key, tile);
      this.fetchWanted();
    }
    // After a failure, it is the next drawing that asks again, so a picture that nobody looks at stops asking.
    this.set({ arrived: this.state.arrived + 1 });
  }
}
