import { at, client, dataOf, messageOf } from "@/api/client";
import type { Bbox } from "@/shapes/types";
import type { Editor } from "./Editor";
import { Store } from "./Store";
import type { Prompt } from "./tools/machine";
import type { CanvasView } from "./view/CanvasView";
import type { Walk } from "./Walk";

type State = {
  /** `waiting` is `preparing` after a click. `refining` has a mask, and a closer one may follow. */
  status: "idle" | "preparing" | "ready" | "asking" | "waiting" | "refining" | "found" | "nothing" | "failed";
  /** The server's reason for a long wait or a failure. */
  note: string;
};

const PATHS = { wand: "/api/images/{id}/wand/", sam: "/api/images/{id}/sam/" } as const;
const ASK_AGAIN_MS = 100;
const PREPARE_AGAIN_MS = 500;
/** How long the view must rest before its region is prepared. */
const REST_MS = 300;

const sent = (box: Bbox) => box as [number, number, number, number];
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Asks the server for the mask that the clicks of the wand or of click-to-mask mean. */
export class Outliner extends Store<State> {
  private watched: unknown[] = [];
  private running = new AbortController();

  constructor(
    private editor: Editor,
    private view: CanvasView,
    private walk: Walk,
  ) {
    super({ status: "idle", note: "" });
  }

  /** Follows the editor until the returned function is called. */
  attach(): () => void {
    const leave = this.editor.subscribe(() => this.follow());
    return () => {
      leave();
      this.running.abort();
    };
  }

  private follow(): void {
    const { tool, editable, state } = this.editor;
    const [id, prompt] = [state.imageId, state.gesture.preview?.prompt];
    const by = editable && (tool === "wand" || tool === "sam") ? tool : null;
    const watched = by ? [by, id, prompt ?? (by === "sam" && String(this.view.area))] : [];
    if (watched.length === this.watched.length && watched.every((part, i) => part === this.watched[i])) return;
    const retrying = by === "sam" && this.watched[0] === by && this.state.status === "failed";
    this.watched = watched;
    this.running.abort();
    const { signal } = (this.running = new AbortController());
    if (!prompt && state.outline) this.editor.set({ outline: undefined });
    // Missing weights would otherwise flicker with each pan and click.
    if (!retrying) this.set({ status: prompt ? "asking" : "idle", note: "" });
    if (!by || id === null || (!prompt && by === "wand")) return;
    (prompt ? this.ask(by, id, prompt, signal) : this.prepare(id, signal)).catch((error: unknown) => {
      if (!signal.aborted) this.set({ status: "failed", note: messageOf(error) });
    });
  }

  private async ask(by: keyof typeof PATHS, id: number, prompt: Prompt, signal: AbortSignal): Promise<void> {
    const points = prompt.clicks.map(({ at: [x, y], positive }) => ({ x, y, positive }));
    const body = { points, box: prompt.box && sent(prompt.box), view: sent(this.view.area) };
    for (;;) {
      const { mask, pending, note } = await dataOf(client.POST(PATHS[by], { ...at(id), body, signal }));
      signal.throwIfAborted();
      const origin = { by, corrected: false };
      const shape = mask && { class: "", kind: "mask" as const, bbox: mask.bbox as Bbox, runs: mask.runs, origin };
      if (shape || !pending) this.editor.set({ outline: { prompt, mask: shape } });
      this.set({ status: mask ? (pending ? "refining" : "found") : pending ? "waiting" : "nothing", note });
      if (!pending) return;
      await pause(ASK_AGAIN_MS);
    }
  }

  /** Has the region in view embedded, and then the next images, so that a click finds them ready. */
  private async prepare(id: number, signal: AbortSignal): Promise<void> {
    await pause(REST_MS);
    for (;;) {
      const body = { view: sent(this.view.area), ahead: this.walk.upcoming };
      const { pending, note } = await dataOf(client.POST("/api/images/{id}/sam/prepare/", { ...at(id), body, signal }));
      signal.throwIfAborted();
      this.set({ status: pending ? "preparing" : "ready", note });
      if (!pending) return;
      await pause(PREPARE_AGAIN_MS);
    }
  }
}
