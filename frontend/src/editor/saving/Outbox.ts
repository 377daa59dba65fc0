import { Store } from "../Store";
import { Draft } from "./Draft";
import { Failure, withSuggestionsOf, type Server } from "./server";
import type { Kept, Shelf, Work } from "./Shelf";

/** Work that the server refuses, for instance because its image is in the bin. */
export type Refused = { key: string; kept: Work; reason: string; retry(): void; discard(): void };

type State = {
  /** The pending drafts. */
  waiting: readonly Draft[];
  failure: Failure | null;
  refused: readonly Refused[];
  /** Some unsent work did not fit in the browser's storage, so closing the tab would lose it. */
  atRisk: boolean;
  /** Drafts whose changes met someone else's, until the user has taken note. */
  collided: readonly Draft[];
  /** How many images' work was taken over from closed tabs. */
  recovered: number;
};

/** Drafts without unsent changes that stay in memory, with their undo history. */
const MOST_IDLE_DRAFTS = 30;

/** All of one user's drafts in this tab. It keeps their changes on the shelf until the server has them. */
export class Outbox extends Store<State> {
  private drafts = new Map<number, Draft>();
  private opening = new Map<number, Promise<Draft>>();
  private unshelved = new Set<Draft>();
  /** Shelved work that this page will not try again, with the refusal if the user should hear of it. */
  private setAside = new Map<string, Refused | null>();
  private busy = false;

  constructor(
    private user: number,
    private server: Server,
    private shelf: Shelf,
  ) {
    super({ waiting: [], failure: null, refused: [], atRisk: false, collided: [], recovered: 0 });
  }

  async open(id: number): Promise<Draft> {
    const draft = this.drafts.get(id) ?? (await this.fetch(id));
    this.drafts.delete(id);
    this.drafts.set(id, draft);
    const idle = [...this.drafts.values()].filter(({ pending, state }) => !pending && !state.news.length);
    for (const { image } of idle.slice(0, -MOST_IDLE_DRAFTS)) this.drafts.delete(image.id);
    return draft;
  }

  /** Sends again what has failed, and takes over what closed tabs have left. Called every few seconds. */
  async attend(): Promise<void> {
    const { waiting } = this.state;
    if (waiting.length) this.shelf.renew();
    const failed = waiting.filter(({ state }) => state.failure && state.failure.kind !== "refused");
    const abandoned = this.shelf.abandoned().filter(([key]) => !this.setAside.has(key));
    if (this.busy || !(failed.length || abandoned.length)) return;
    this.busy = true;
    try {
      // Someone else may have logged in on this browser meanwhile.
      if ((await this.server.user()) !== this.user) throw new Failure("signedOut");
      for (const draft of failed) await draft.sync();
      for (const [key, kept] of abandoned) await this.recover(key, kept);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      for (const draft of failed) if (draft.state.failure) draft.set({ failure: error });
    } finally {
      this.busy = false;
    }
  }

  /** Lets the next page take over at once. */
  close(): void {
    this.shelf.closed = true;
    this.shelf.release();
  }

  private fetch(id: number): Promise<Draft> {
    const opening =
      this.opening.get(id) ??
      this.server
        .open(id)
        .then(([image, saved]) => this.watch(new Draft(image, saved, this.server)))
        .finally(() => this.opening.delete(id));
    this.opening.set(id, opening);
    return opening;
  }

  private watch(draft: Draft): Draft {
    let [shelved, pending] = [draft.state.unsent, false];
    draft.subscribe(() => {
      const hasNews = draft.state.news.length + draft.state.merges.length > 0;
      const noted = this.state.collided.includes(draft);
      if (hasNews && (pending || draft.pending) && !noted) this.set({ collided: [...this.state.collided, draft] });
      if (!hasNews && noted) this.set({ collided: this.state.collided.filter((other) => other !== draft) });
      if (shelved !== draft.state.unsent) {
        [shelved, pending] = [draft.state.unsent, draft.pending];
        if (this.shelf.keep(draft.work)) this.unshelved.delete(draft);
        else this.unshelved.add(draft);
      }
      const others = this.state.waiting.filter((other) => other !== draft);
      this.summarise(pending ? [...others, draft] : others);
    });
    return draft;
  }

  private async recover(key: string, kept: Kept): Promise<void> {
    try {
      const draft = await this.open(kept.image.id);
      if (draft.image.digest !== kept.image.digest) return void this.setAside.set(key, null);
      await draft.settle();
      const [base, survivors] = await Promise.all([
        this.server.revision(draft.image, kept.revision),
        this.server.survivors(draft.image.project),
      ]);
      // While the draft has work of its own under way, this waits on the shelf.
      if (draft.pending || !this.shelf.has(key)) return;
      this.shelf.remove(key);
      const { saved } = draft.state;
      draft.adopt(kept, withSuggestionsOf(saved, base ?? saved), survivors);
      this.set({ recovered: this.state.recovered + 1 });
    } catch (error) {
      if (!(error instanceof Failure) || error.kind !== "refused") throw error;
      const retry = () => {
        this.setAside.delete(key);
        this.summarise();
      };
      const discard = () => {
        this.shelf.remove(key);
        retry();
      };
      this.setAside.set(key, { key, kept, reason: error.message, retry, discard });
      this.summarise();
    }
  }

  private summarise(waiting = this.state.waiting): void {
    if (!waiting.length) this.shelf.release();
    const refusals = waiting.flatMap<Refused>((draft) => {
      const { failure } = draft.state;
      if (failure?.kind !== "refused") return [];
      return {
        key: String(draft.image.id),
        kept: draft.work,
        reason: failure.message,
        retry: () => void draft.sync(),
        discard: () => draft.discard(),
      };
    });
    this.set({
      waiting,
      failure: waiting.find(({ state }) => state.failure)?.state.failure ?? null,
      refused: [...refusals, ...[...this.setAside.values()].flatMap((refused) => refused ?? [])],
      atRisk: this.unshelved.size > 0,
    });
  }
}
