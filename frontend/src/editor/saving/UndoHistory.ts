import { apply, difference, followInChange, type Labels, type Survivors } from "./changes";

type Entry = { from: Labels; to: Labels };
const MOST_STEPS = 200;

/** Undo and redo of the user's own edits. What others saved in between stays. */
export class UndoHistory {
  private steps: Record<"undo" | "redo", Entry[]> = { undo: [], redo: [] };

  record(before: Labels, after: Labels): void {
    this.steps = { undo: [...this.steps.undo.slice(1 - MOST_STEPS), { from: after, to: before }], redo: [] };
  }

  can(direction: "undo" | "redo"): boolean {
    return this.steps[direction].length > 0;
  }

  step(direction: "undo" | "redo", current: Labels, survivors: Survivors): Labels {
    const entry = this.steps[direction].pop();
    if (!entry) return current;
    const next =
      current === entry.from ? entry.to : apply(current, followInChange(difference(entry.from, entry.to), survivors));
    this.steps[direction === "undo" ? "redo" : "undo"].push({ from: next, to: current });
    return next;
  }
}
