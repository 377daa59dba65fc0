import type { Tag } from "@/shapes/types";
import { Store } from "../Store";
import { apply, countHeld, difference, followInChange, followInLabels, isEmpty, newAnswers, reusing } from "./changes";
import type { Change, Labels, Survivors } from "./changes";
import { Failure, withSuggestionsOf, type ImageRef, type Saved, type Server } from "./server";
import type { Work } from "./Shelf";
import { UndoHistory } from "./UndoHistory";

type State = {
  /** What the user sees: the saved labels with every change made here. */
  labels: Labels;
  saved: Saved;
  /** The changes that the server has not confirmed. */
  unsent: readonly Change[];
  /** The user has confirmed the image, which is submitted once the changes are saved. */
  handIn: boolean;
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
    super({ labels: saved.labels, saved, unsent: [], handIn: false, failure: null, news: [], merges: [] });
    this.outgoing = saved.labels;
  }

  /** Whether the server has yet to hear of something. */
  get pending(): boolean {
    return this.state.unsent.length > 0 || this.state.handIn;
  }

  get work(): Work {
    const { saved, unsent, handIn } = this.state;
    return { image: this.image, revision: saved.revision, changes: unsent, handIn };
  }

  edit(labels: Labels): void {
    if (isEmpty(difference(this.state.labels, labels))) return;
    this.history.record(this.state.labels, labels);
    this.submit(labels);
  }

  step(direction: "undo" | "redo"): void {
    this.submit(this.history.step(direction, this.state.labels, this.survivors));
  }

  handInLater(): void {
    this.show(this.state.labels, { handIn: true });
    void this.settle();
  }

  /** Carries on where a closed tab stopped, from the revision that it knew. Nothing may be pending. */
  adopt({ changes, handIn }: Work, saved: Saved, survivors: Survivors): void {
    this.survivors = survivors;
    this.sealed = changes.map((change) => followInChange(change, survivors));
    this.outgoing = reusing(this.sealed.reduce(apply, saved.labels), this.state.labels);
    const merges = this.mergesAmong(changes.flatMap(({ shapes, tags }) => [...shapes.added, ...tags.added]));
    this.show(this.outgoing, { saved, handIn, merges });
    void this.sync();
  }

  dismissNews(): void {
    this.set({ news: [], merges: [] });
  }

  discard(): void {
    this.sealed = [];
    this.outgoing = this.state.saved.labels;
    this.show(this.outgoing, { handIn: false, failure: null });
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
    if (this.stale || this.pending) await (this.running ??= this.exchange());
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
      while (this.stale || this.pending) {
        if (this.stale || this.state.unsent.length) await this.saveOrLoad();
        else if (await this.server.handIn(this.image, this.state.saved.revision))
          this.show(this.state.labels, { handIn: false });
        else this.stale = true;
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.stale = true;
      this.set({ failure: this.pending ? error : null });
    } finally {
      this.running = null;
    }
  }

  private async saveOrLoad(): Promise<void> {
    if (!this.sealed.length || this.state.failure?.kind === "refused") this.seal();
    const { labels, revision } = this.state.saved;
    const sent = this.sealed.length
      ? await this.server.save(this.image, this.outgoing, revision, newAnswers(labels, this.outgoing))
      : null;
    this.stale = false;
    const saved = sent ?? (await this.server.load(this.image));
    if (isEmpty(difference(this.outgoing, saved.labels))) {
      this.sealed = [];
      return this.show(this.state.labels, { saved, failure: null });
    }
    this.survivors = await this.server.survivors(this.image.project);
    if (sent) this.sealed = [];
    else if (this.sealed.length) await this.dropArrived(saved);
    this.rebase(saved, !sent);
  }

  /**
   * If an earlier attempt arrived unanswered, it made the very next revision.
   * Making its changes again would undo what others have done to those shapes since.
   */
  private async dropArrived(latest: Saved): Promise<void> {
    const number = this.state.saved.revision + 1;
    const next = number < latest.revision ? await this.server.revision(this.image, number) : latest;
    // A tab that took this one for closed may have sent the later changes too.
    this.seal();
    const changes = this.sealed.map((change) => followInChange(change, this.survivors));
    this.sealed = changes.slice(countHeld(changes, withSuggestionsOf(latest, next ?? latest).labels));
  }

  /** Makes the changes again on top of newer labels. */
  private rebase(saved: Saved, byOthers: boolean): void {
    const { labels, news, handIn } = this.state;
    const follow = (change: Change) => followInChange(change, this.survivors);
    const before = followInLabels(this.outgoing, this.survivors);
    const later = follow(difference(this.outgoing, labels));
    this.sealed = this.sealed.map(follow);
    this.outgoing = reusing(this.sealed.reduce(apply, saved.labels), labels);
    const theirs = difference({ ...before, answers: this.outgoing.answers }, this.outgoing);
    const unseen = byOthers && !isEmpty(theirs);
    this.show(apply(this.outgoing, later), {
      saved,
      failure: null,
      news: unseen ? [...news, theirs] : news,
      handIn: handIn && !unseen,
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
