/** How stored pixel values become screen greys. None of this changes the image or its labels. */
import { clamp } from "../geometry/build";

export type Range = readonly [low: number, high: number];

export type Tone = {
  /** From -1 to 1, like `contrast`. */
  brightness: number;
  contrast: number;
  invert: boolean;
  logarithmic: boolean;
  /** The stored values shown as black and white; null for the image's own range. */
  window: Range | null;
  /** The window is found anew for each image. */
  stretched: boolean;
};

export const PLAIN: Tone = {
  brightness: 0,
  contrast: 0,
  invert: false,
  logarithmic: false,
  window: null,
  stretched: false,
};

export const isPlain = (tone: Tone) => JSON.stringify(tone) === JSON.stringify(PLAIN);

/** The screen grey for every stored value. */
export function lookupTable(tone: Tone, depth: number, range: Range): Uint8ClampedArray {
  const [low, high] = tone.window ?? range;
  const gain = 8 ** tone.contrast;
  return Uint8ClampedArray.from({ length: 2 ** depth }, (_, value) => {
    const share = clamp((value - low) / Math.max(high - low, 1), 0, 1);
    const curved = tone.logarithmic ? Math.log1p(255 * share) / Math.log(256) : share;
    const grey = (curved + tone.brightness / 2 - 0.5) * gain + 0.5;
    return 255 * (tone.invert ? 1 - grey : grey);
  });
}

/** The range of the values without the darkest and brightest half percent. */
export function usualRange(values: readonly number[]): Range | null {
  const sorted = Uint16Array.from(values).sort();
  const tail = Math.floor(sorted.length / 200);
  const [low, high] = [sorted[tail], sorted.at(-1 - tail)];
  return low === undefined || high === undefined || low === high ? null : [low, high];
}
