export type Direction = "previous" | "next";
const OPPOSITE = { previous: "next", next: "previous" } as const;

/**
 * The order of the images as the user has met it. A link, once known, stays: under the filter "unlabelled",
 * going back must still lead to the image that was just labelled.
 */
export class Trail {
  private links = { previous: new Map<number, number>(), next: new Map<number, number>() };

  /** `ids` lead away from `from`, the nearest first. */
  learn(from: number, direction: Direction, ids: readonly number[]): void {
    ids.forEach((id, i) => {
      const source = ids[i - 1] ?? from;
      if (!this.links[direction].has(source)) this.links[direction].set(source, id);
    });
  }

  walk(from: number, direction: Direction, to: number): void {
    this.links[direction].set(from, to);
    this.links[OPPOSITE[direction]].set(to, from);
  }

  beyond(from: number, direction: Direction, count = 1): number[] {
    const id = this.links[direction].get(from);
    return id === undefined || !count ? [] : [id, ...this.beyond(id, direction, count - 1)];
  }
}
