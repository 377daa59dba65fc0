import type { Shape } from "@/shapes/types";
import type { useWorkflow } from "@/teams/workflow";
import type { Editor, Sheet } from "./Editor";
import { failureOf } from "./saving/api";
import type { Outbox } from "./saving/Outbox";
import { Trail, type Direction } from "./Trail";
import type { CanvasView } from "./view/CanvasView";
import { openPicture } from "./view/pictures";

const FETCHED_AHEAD = 3;
/** How long going on waits for a save. */
const PATIENCE_MS = 3000;
const RETRY_MS = 2000;
const ROUTING_DELAY_MS = 40;

/** The way from image to image. */
export class Walk {
  trail = new Trail();
  /** Puts an image in the page's address. */
  navigate?: (imageId: number) => Promise<void>;
  workflow?: ReturnType<typeof useWorkflow>;
  /** The images that are likely to come next. */
  upcoming: number[] = [];
  private confirming = false;
  /** The image that the walk has reached and the address has not. */
  private ahead: number | null = null;

  constructor(
    private editor: Editor,
    private view: CanvasView,
    private outbox: Outbox,
  ) {}

  /** Opens the image that the page's address names, unless the address is only catching up with the walk. */
  follow(imageId: number): void {
    if (this.ahead === null && imageId !== this.editor.state.imageId) this.open(imageId);
  }

  go(direction: Direction): void {
    const [to] = this.beside(direction);
    if (to === undefined) this.editor.hint(direction === "next" ? "lastImage" : "firstImage");
    else this.enter(direction, to);
  }

  /**
   * Hands the image in and goes on. If its labels are not saved yet, it is handed in when they are.
   * If saving brings in suggestions that the user had not seen, it stays, and calls `retract`.
   */
  async confirm(retract?: () => void): Promise<void> {
    const { editor, workflow } = this;
    const draft = editor.state.sheet?.draft;
    if (!draft || this.confirming) return;
    this.confirming = true;
    try {
      const { news } = draft.state;
      const revision = await this.ensureSaved();
      if (draft.state.news !== news) return;
      if (editor.state.imageId === draft.image.id && editor.mustAnswer()) return retract?.();
      if (revision === null) draft.handInLater();
      const taken = revision === null ? undefined : await workflow?.confirm(revision);
      if (editor.state.imageId !== draft.image.id) return;
      if (taken) this.enter("next", taken);
      else if (taken === undefined) await this.onward();
      if (revision === null) editor.hint("handInLater");
    } catch {
      // The workflow has said why it was refused, which may be someone else's save.
      void draft.refresh();
    } finally {
      this.confirming = false;
    }
  }

  /** The saved revision; null if changes are unsent, or if saving brought in some that the user has not seen. */
  ensureSaved = async (): Promise<number | null> => {
    const draft = this.editor.state.sheet?.draft;
    if (!draft) return null;
    this.editor.interrupt();
    const { unsent, news } = draft.state;
    if (unsent.length) await Promise.race([draft.settle(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    return draft.state.unsent.length || draft.state.news !== news ? null : draft.state.saved.revision;
  };

  /** To the next image of the queue, or else of the list. */
  onward = async (): Promise<void> => {
    if (!this.workflow?.takeNext) return this.go("next");
    const to = await this.workflow.takeNext().catch(() => null); // it has said why
    if (to !== null) this.enter("next", to);
  };

  async previousShapes(): Promise<readonly Shape[]> {
    const [id] = this.beside("previous");
    const draft = id === undefined ? null : await this.outbox.open(id).catch(() => null);
    return draft?.state.labels.shapes ?? [];
  }

  /** One after another, so that the image on the screen and its saves never wait behind them. */
  async fetchAhead(): Promise<void> {
    const { imageId } = this.editor.state;
    const queued = await this.workflow?.upcoming?.().catch(() => null);
    this.upcoming = (queued ?? this.beside("next", FETCHED_AHEAD)).slice(0, FETCHED_AHEAD);
    const [next, ...later] = this.upcoming;
    for (const id of [next, ...this.beside("previous"), ...later]) {
      if (this.editor.state.imageId !== imageId) return;
      // A failure is shown if the user goes there.
      const sheet = id === undefined ? null : await this.sheet(id).catch(() => null);
      if (sheet && id === next) this.view.prepare(sheet.picture);
    }
  }

  private beside(direction: Direction, count?: number): number[] {
    return this.trail.beyond(this.editor.state.imageId ?? 0, direction, count);
  }

  private enter(direction: Direction, to: number): void {
    const from = this.editor.state.imageId;
    if (from === null || from === to) return;
    this.trail.walk(from, direction, to);
    this.ahead = to;
    this.open(to);
    const catchUp = async () => {
      if (this.editor.state.imageId === to) await this.navigate?.(to);
      if (this.ahead === to) this.ahead = null;
    };
    // The image is drawn first, since routing takes longer than drawing.
    setTimeout(catchUp, ROUTING_DELAY_MS);
  }

  private open(imageId: number): void {
    const { editor } = this;
    const wanted = () => editor.state.imageId === imageId;
    const load = async () => {
      try {
        const sheet = await this.sheet(imageId);
        if (wanted() && editor.loading) editor.show(sheet);
      } catch (error) {
        const problem = failureOf(error);
        if (wanted()) editor.set({ problem });
        if (problem.kind !== "refused") setTimeout(() => wanted() && void load(), RETRY_MS);
      }
    };
    editor.interrupt();
    editor.set({ imageId, problem: null });
    void load();
  }

  private async sheet(id: number): Promise<Sheet> {
    const [draft, picture] = await Promise.all([this.outbox.open(id), openPicture(id)]);
    return { draft, picture };
  }
}
