import type { Bbox, Point, Size } from "@/shapes/types";
import type { Editor, Sheet } from "../Editor";
import { centre, encloses, extent, minus, plus, square, within } from "../geometry/build";
import { preferences } from "../preferences";
import { TOOLS } from "../tools";
import { aim, frame, keepInSight, toImage, toScreen, visibleArea, zoom, type Camera } from "./camera";
import { paintLive, paintStill, stillInputs } from "./layers";
import { Painter } from "./Painter";
import type { Picture } from "./Picture";

const WHEEL_PIXELS_TO_DOUBLE = 400;

const newLayer = () => document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

/** Draws an editor into an element, and turns the pointer's events into the editor's inputs. */
export class CanvasView {
  private camera: Camera = { scale: 1, offset: [0, 0] };
  private element: HTMLElement | null = null;
  private screen: Size = [0, 0];
  /** Until the user zooms or pans, the image follows the window's size. */
  private fitted = true;
  private sheet: Sheet | null = null;
  private still = newLayer();
  private live = newLayer();
  private drawn: unknown[] = [];
  private frame = 0;
  private panning: Point | null = null;
  private leavePicture?: () => void;

  constructor(private editor: Editor) {}

  /** Fills an element until the returned function is called. */
  attach = (element: HTMLDivElement): (() => void) => {
    this.element = element;
    element.replaceChildren(this.still.canvas, this.live.canvas);
    this.screen = [element.clientWidth, element.clientHeight];
    const [observer, listening] = [new ResizeObserver(() => this.resize(element)), new AbortController()];
    observer.observe(element);
    this.listen(element, listening.signal);
    const subscriptions = [this.editor.subscribe(this.update), preferences.subscribe(this.update)];
    this.update();
    return () => {
      [...subscriptions, this.leavePicture].forEach((stop) => stop?.());
      observer.disconnect();
      listening.abort();
      this.sheet = this.element = null;
    };
  };

  focus(): void {
    this.element?.focus();
  }

  fit(): void {
    this.look(frame([0, 0, ...this.editor.size], this.screen));
    this.fitted = true;
  }

  /** About the pointer, or the middle if it is elsewhere. */
  zoomBy(factor: number): void {
    const { pointer } = this.editor.state;
    const place = pointer ? toScreen(this.camera, pointer) : this.middle;
    this.look(zoom(this.camera, factor, place, this.editor.size, this.screen));
  }

  /** Fills the view with an area and some of its surroundings. */
  zoomTo(area: Bbox): void {
    const margin = Math.max(...extent(area).map((side) => side / 4), 16);
    this.look(frame([area[0] - margin, area[1] - margin, area[2] + margin, area[3] + margin], this.screen));
  }

  centreOn = (at: Point): void => this.look(aim(this.camera.scale, at, this.middle));

  /** What is in view, in image pixels. It may reach beyond the image. */
  get area(): Bbox {
    return visibleArea(this.camera, this.screen);
  }

  /** Pans to an area unless it is all in view. */
  reveal(area: Bbox): void {
    if (!encloses(this.area, area)) this.centreOn(centre(area));
  }

  /** In screen pixels. */
  panBy(by: Point): void {
    this.look({ ...this.camera, offset: plus(this.camera.offset, by) });
  }

  /** Moves the pointer without a mouse, by image pixels. */
  movePointer(by: Point): void {
    const at = within(plus(this.editor.state.pointer ?? toImage(this.camera, this.middle), by), this.editor.size);
    this.reveal(square(at, 0));
    this.editor.point({ type: "move", at });
  }

  /** Spreads the values in view over black to white. */
  stretch(): void {
    const window = this.sheet?.picture.rangeIn(...this.onDevice(this.camera)) ?? null;
    this.editor.set({ tone: { ...this.editor.state.tone, window, stretched: true } });
  }

  /** Fetches what another image needs for its first frame. */
  prepare(picture: Picture): void {
    picture.prepare(...this.onDevice(frame([0, 0, ...picture.size], this.screen)));
  }

  private get middle(): Point {
    return centre([0, 0, ...this.screen]);
  }

  private onDevice({ scale, offset: [x, y] }: Camera): [Camera, Size] {
    const ratio = devicePixelRatio;
    const size = this.screen.map((side) => Math.round(side * ratio)) as [number, number];
    return [{ scale: scale * ratio, offset: [x * ratio, y * ratio] }, size];
  }

  private look(camera: Camera): void {
    this.camera = keepInSight(camera, this.editor.size, this.screen);
    this.fitted = false;
    this.editor.set({ scale: camera.scale });
  }

  private resize(element: HTMLElement): void {
    this.screen = [element.clientWidth, element.clientHeight];
    if (this.fitted) this.fit();
    this.draw();
  }

  private update = (): void => {
    const { sheet } = this.editor.state;
    if (sheet !== this.sheet) {
      const keep = preferences.state.keepZoom && !this.fitted && sheet?.picture.size[0] === this.sheet?.picture.size[0];
      this.sheet = sheet;
      this.leavePicture?.();
      const stops = [sheet?.picture.subscribe(this.update), sheet?.draft.subscribe(this.update)];
      this.leavePicture = () => stops.forEach((stop) => stop?.());
      if (keep) this.look(this.camera);
      else this.fit();
      if (this.editor.state.tone.stretched) this.stretch();
    }
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  };

  private draw(): void {
    const { editor, camera, screen, element, sheet } = this;
    if (!element) return;
    const [deviceCamera, deviceSize] = this.onDevice(camera);
    const begin = (context: CanvasRenderingContext2D, under?: () => void) => {
      const { canvas } = context;
      if (canvas.width !== deviceSize[0] || canvas.height !== deviceSize[1]) [canvas.width, canvas.height] = deviceSize;
      context.reset();
      under?.();
      context.scale(devicePixelRatio, devicePixelRatio);
      return new Painter(context, camera, screen);
    };
    const inputs = [camera, screen, devicePixelRatio, preferences.state, ...stillInputs(editor)];
    if (inputs.some((input, i) => input !== this.drawn[i])) {
      this.drawn = inputs;
      const drawPicture = () => sheet?.picture.draw(this.still, deviceCamera, deviceSize, editor.state.tone);
      paintStill(begin(this.still, drawPicture), editor, preferences.state);
      // For browser tests, and for scripts that drive the page.
      const sharp = sheet?.picture.sharp;
      Object.assign(element.dataset, { image: sheet?.draft.image.id, sharp, camera: [camera.scale, ...camera.offset] });
    }
    paintLive(begin(this.live), editor, preferences.state);
    const { gesture, picking, outline } = editor.state;
    const outlined = String(!!outline?.mask && outline.prompt === gesture.preview?.prompt);
    if (element.dataset.outlined !== outlined) element.dataset.outlined = outlined;
    element.style.cursor = this.panning ? "grabbing" : picking ? "cell" : (gesture.cursor ?? TOOLS[editor.tool].cursor);
  }

  private listen(element: HTMLElement, signal: AbortSignal): void {
    const { editor } = this;
    const on = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void) =>
      element.addEventListener(type, listener, { signal, passive: false });
    const placeOf = ({ clientX, clientY }: MouseEvent): Point => {
      const { left, top } = element.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    const send = (type: "down" | "move" | "up", event: MouseEvent) =>
      editor.point({ type, at: toImage(this.camera, placeOf(event)), shift: event.shiftKey, alt: event.altKey });

    on("pointerdown", (event) => {
      if (!event.isPrimary) return;
      element.setPointerCapture(event.pointerId);
      if (event.button === 0 && (editor.tool !== "pan" || editor.state.picking)) send("down", event);
      else this.panning = placeOf(event);
      this.update();
    });
    on("pointermove", (event) => {
      if (!event.isPrimary) return;
      if (!this.panning) return send("move", event);
      this.panBy(minus(placeOf(event), this.panning));
      this.panning = placeOf(event);
    });
    on("pointerup", (event) => {
      if (!event.isPrimary) return;
      if (!this.panning) send("up", event);
      this.panning = null;
      this.update();
    });
    on("pointercancel", () => {
      this.panning = null;
      editor.interrupt();
    });
    on("pointerleave", () => editor.state.keyboardPointer || editor.set({ pointer: null }));
    on("contextmenu", (event) => event.preventDefault());
    // Keeps the middle button from starting the browser's own scrolling.
    on("mousedown", (event) => event.button === 1 && event.preventDefault());
    on("wheel", (event) => {
      event.preventDefault();
      const pixels = (event.deltaY || (event.shiftKey ? event.deltaX : 0)) * (event.deltaMode ? 33 : 1);
      if (event.shiftKey) this.panBy([0, -pixels]);
      else
        this.look(zoom(this.camera, 2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), placeOf(event), editor.size, this.screen));
      send("move", event);
    });
  }
}
