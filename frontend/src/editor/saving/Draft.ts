import type { Tag } from "@/shapes/types";
import { Store } from "../Store";
import { apply, difference, followInChange, followInLabels, isEmpty, reusing } from "./changes";
import type { Change, Labels, Survivors } from "./changes";
import { Failure, type ImageRef, type Saved, type Server } from "./server";
import { UndoHistory } from "./UndoHistory";

type State = {
  /** What the user sees: the saved labels with every change made here. */
  labels: Labels;
  saved: Saved;
  /** The changes that the server has not confirmed. */
  unsent: readonly Change[];
  failure: Failure | null;
  /** What others have changed since the image was opened, until the user has taken note. */
  news: readonly Change[];
  merges: readonly (readonly [from: string, into: string])[];
};

/** One image's labels on their way between the user and the server. */
export class Draft extends Store<State> {
  readonly history = new UndoHistory();
  private survivors: Survivors = new Map();
  /**
   * Changes whose request may or may not have arrived. They are repeated as they are until it is known,
   * and later edits wait behind them, so a lost answer can neither double a shape nor bring one back.
   */
  private sealed: readonly Change[] = [];
  /** The saved labels with the sealed changes. */
  private outgoing: Labels;
  private stale = false;
  private running: Promise<void> | null = null;

  constructor(
    readonly image: ImageRef,
    saved: Saved,
    private server: Server,
  ) {
    super({ labels: saved.labels, saved, unsent: [], failure: null, news: [], merges: [] });
    this.outgoing = saved.labels;
  }

  edit(labels: Labels): void {
    if (isEmpty(difference(this.state.labels, labels))) return;
    this.history.record(this.state.labels, labels);
    this.submit(labels);
  }

  step(direction: "undo" | "redo"): void {
    this.submit(this.history.step(direction, this.state.labels, this.survivors));
  }

  /** Takes over what a closed tab could not send. */
  adopt(changes: readonly Change[], survivors: Survivors): void {
    this.seal();
    this.sealed = [...this.sealed, ...changes];
    this.outgoing = changes.reduce(apply, this.outgoing);
    this.show(this.outgoing);
    this.survivors = survivors;
    this.rebase(this.state.saved, false);
    void this.sync();
  }

  dismissNews(): void {
    this.set({ news: [], merges: [] });
  }

  discard(): void {
    this.sealed = [];
    this.outgoing = this.state.saved.labels;
    this.show(this.outgoing, { failure: null });
  }

  /** Looks for what others have saved. */
  refresh(): Promise<void> {
    this.stale = true;
    return this.settle();
  }

  /** Resolves when everything is saved or has failed. A failed draft waits for the outbox to try again. */
  async settle(): Promise<void> {
    if (!this.state.failure || this.state.failure.kind === "refused") await this.sync();
  }

  async sync(): Promise<void> {
    if (this.stale || this.state.unsent.length) await (this.running ??= this.exchange());
  }

  private submit(labels: Labels): void {
    this.show(labels);
    void this.settle();
  }

  private show(labels: Labels, more: Partial<State> = {}): void {
    const unsent = [...this.sealed, difference(this.outgoing, labels)].filter((change) => !isEmpty(change));
    this.set({ labels, unsent, ...more });
  }

  private seal(): void {
    this.sealed = this.state.unsent;
    this.outgoing = this.state.labels;
  }

  private async exchange(): Promise<void> {
    try {
      while (this.stale || this.state.unsent.length) {
        if (!this.sealed.length || this.state.failure?.kind === "refused") this.seal();
        const sent = this.sealed.length
          ? await this.server.save(this.image, this.outgoing, this.state.saved.revision)
          : null;
        this.stale = false;
        const saved = sent ?? (await this.server.load(this.image.id));
        const expected = isEmpty(difference(this.outgoing, saved.labels));
        if (!expected) this.survivors = await this.server.survivors(this.image.project);
        if (sent || expected) this.sealed = [];
        if (expected) this.show(this.state.labels, { saved, failure: null });
        else this.rebase(saved, !sent);
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.set({ failure: this.state.unsent.length ? error : null });
    } finally {
      this.running = null;
    }
  }

  /** Makes the changes again on top of newer labels. */
  private rebase(saved: Saved, byOthers: boolean): void {
    const { labels, news } = this.state;
    const follow = (change: Change) => followInChange(change, this.survivors);
    const before = followInLabels(this.outgoing, this.survivors);
    const later = follow(difference(this.outgoing, labels));
    this.sealed = this.sealed.map(follow);
    this.outgoing = reusing(this.sealed.reduce(apply, saved.labels), labels);
    const theirs = difference(before, this.outgoing);
    this.show(apply(this.outgoing, later), {
      saved,
      failure: null,
      news: byOthers && !isEmpty(theirs) ? [...news, theirs] : news,
      merges: this.mergesAmong([...labels.shapes, ...labels.tags]),
    });
  }

  private mergesAmong(marks: readonly Tag[]): State["merges"] {
    const merges = new Map(this.state.merges);
    for (const mark of marks) {
      const survivor = this.survivors.get(mark.class_id);
      if (survivor) merges.set(mark.class, survivor.class);
    }
    return [...merges];
  }
}
