import type { Change } from "./changes";
import type { ImageRef } from "./server";

/** The changes that were made to one revision, and whether the image is to be handed in after them. */
export type Work = { image: ImageRef; revision: number; changes: readonly Change[]; handIn: boolean };
export type Kept = Work & { time: number };

/** How long a tab that has stopped without warning, as in a crash, keeps others from its work. */
export const LEASE_MS = 10_000;

/**
 * One user's unsent changes in `localStorage`, which unlike IndexedDB has them before the tab can close.
 * Each tab writes under its own name, so that two tabs never overwrite each other.
 */
export class Shelf {
  private readonly prefix: string;
  private readonly tab = Math.random().toString(36).slice(2);

  /** While the page is going away, a last edit must not take the lease again. */
  closed = false;

  constructor(
    private storage: Storage,
    user: number,
  ) {
    this.prefix = `flawline.unsent.${user}.`;
  }

  /** False if the browser has no room. */
  keep(work: Work): boolean {
    const key = `${this.prefix}${this.tab}.${work.image.id}`;
    if (work.changes.length || work.handIn)
      return this.renew() && this.write(key, { ...work, time: Date.now() } satisfies Kept);
    this.storage.removeItem(key);
    return true;
  }

  renew(): boolean {
    return this.closed || this.write(leaseKey(this.tab), Date.now() + LEASE_MS);
  }

  release(): void {
    this.storage.removeItem(leaseKey(this.tab));
  }

  /** What tabs that are gone have left, oldest first. */
  abandoned(): [key: string, kept: Kept][] {
    const isGone = (tab = "") => tab !== this.tab && Number(this.storage.getItem(leaseKey(tab))) < Date.now();
    return Object.keys(this.storage)
      .filter((key) => key.startsWith(this.prefix) && isGone(key.split(".").at(-2)))
      .map((key): [string, Kept] => [key, JSON.parse(this.storage.getItem(key) as string) as Kept])
      .sort(([, a], [, b]) => a.time - b.time);
  }

  has(key: string): boolean {
    return this.storage.getItem(key) !== null;
  }

  remove(key: string): void {
    this.storage.removeItem(key);
  }

  private write(key: string, value: unknown): boolean {
    try {
      this.storage.setItem(key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}

const leaseKey = (tab: string) => `flawline.tab.${tab}`;
