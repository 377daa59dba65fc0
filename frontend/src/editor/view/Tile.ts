type Values = Uint8Array | Uint8ClampedArray | Uint16Array;

/** A rectangle of an image: its stored values, and how they look through a lookup table. */
export class Tile {
  private toned?: { table: Uint8ClampedArray; canvas: OffscreenCanvas };

  constructor(
    readonly width: number,
    readonly height: number,
    private channels: number,
    private source: Values | ImageBitmap,
  ) {}

  private decoded?: Values;

  private get values(): Values {
    if (!(this.source instanceof ImageBitmap)) return this.source;
    if (!this.decoded) {
      const context = contextOf(new OffscreenCanvas(this.width, this.height), { willReadFrequently: true });
      context.drawImage(this.source, 0, 0);
      this.decoded = context.getImageData(0, 0, this.width, this.height).data;
    }
    return this.decoded;
  }

  /** One value for grey, three for colour. */
  valueAt(x: number, y: number): number[] {
    const start = (y * this.width + x) * (this.values.length / (this.width * this.height));
    return [...this.values.subarray(start, start + this.channels)];
  }

  /** `unchanged` says that the table maps each value to itself. */
  drawable(table: Uint8ClampedArray, unchanged: boolean): CanvasImageSource {
    if (unchanged && this.source instanceof ImageBitmap) return this.source;
    if (this.toned?.table !== table) {
      const canvas = this.toned?.canvas ?? new OffscreenCanvas(this.width, this.height);
      contextOf(canvas, { alpha: false }).putImageData(this.through(table), 0, 0);
      this.toned = { table, canvas };
    }
    return this.toned.canvas;
  }

  private through(table: Uint8ClampedArray): ImageData {
    const { values, width, height } = this;
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const [stride, next] = [values.length / pixels.length, this.channels > 1 ? 1 : 0];
    for (let pixel = 0, i = 0; pixel < pixels.length; pixel++, i += stride) {
      const red = table[values[i] as number] as number;
      const green = table[values[i + next] as number] as number;
      const blue = table[values[i + 2 * next] as number] as number;
      pixels[pixel] = 0xff000000 | (blue << 16) | (green << 8) | red;
    }
    return image;
  }
}

const contextOf = (canvas: OffscreenCanvas, settings: CanvasRenderingContext2DSettings) =>
  canvas.getContext("2d", settings) as OffscreenCanvasRenderingContext2D;
