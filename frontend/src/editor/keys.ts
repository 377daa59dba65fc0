/** Which keys run which command, for each preset. The help sheet and the tooltips read the same table. */
import type { CommandName } from "./commands";

type Bindings = Partial<Record<CommandName, readonly string[]>>;

/** LabelImg's keys, and ours where it has none, in the groups of the help sheet. */
export const GROUPS = {
  tools: {
    select: ["V"],
    pan: ["M"],
    box: ["W"],
    polygon: ["P"],
    brush: ["B"],
    eraser: ["E"],
    sam: ["Shift+S"],
    wand: ["Shift+W"],
    circle: ["C"],
    ellipse: ["O"],
    polyline: ["L"],
    point: ["X"],
    smallerBrush: ["["],
    largerBrush: ["]"],
    keyboardPointer: ["K"],
    finish: ["Enter"],
    cancel: ["Escape"],
  },
  shapes: {
    undo: ["Ctrl+Z"],
    redo: ["Ctrl+Y", "Ctrl+Shift+Z"],
    remove: ["Delete", "Backspace"],
    removeVertex: ["Shift+Delete", "Shift+Backspace"],
    duplicate: ["Ctrl+D"],
    selectAll: ["Ctrl+A"],
    selectNext: ["."],
    selectPrevious: [","],
    hide: ["Shift+H"],
    lock: ["Shift+L"],
    release: ["Shift+U"],
  },
  suggestions: {
    accept: ["R"],
    correct: ["Shift+C"],
    dismiss: ["Q"],
    acceptAll: ["Shift+R"],
    dismissAll: ["Shift+Q"],
    nextSuggestion: [">"],
    previousSuggestion: ["<"],
    moreSuggestions: ["{"],
    fewerSuggestions: ["}"],
  },
  images: {
    previous: ["A"],
    next: ["D"],
    confirm: ["Space"],
    good: ["G"],
    copyPrevious: ["Ctrl+V"],
    history: ["Y"],
    tag: ["T"],
    findClass: ["/"],
  },
  view: {
    zoomIn: ["+", "="],
    zoomOut: ["-"],
    fit: ["Z"],
    zoomToSelection: ["Shift+Z"],
    peek: ["H"],
    fill: ["U"],
    stretch: ["S"],
    invert: ["I"],
    logarithmic: ["J"],
    help: ["?"],
  },
} satisfies Record<string, Bindings>;

const LABELIMG: Bindings = Object.assign({}, ...Object.values(GROUPS));

/** `nudge` and `stride` are the modifiers with which an arrow moves by one pixel and by ten. */
type Preset = { name: string; bindings: Bindings; nudge: string; stride: string };

const presets = {
  labelimg: {
    name: "LabelImg",
    bindings: LABELIMG,
    nudge: "",
    stride: "Shift+",
  },
  via: {
    name: "VIA",
    bindings: { ...LABELIMG, previous: ["←"], next: ["→"], remove: ["D", "Delete", "Backspace"] },
    nudge: "Shift+",
    stride: "Ctrl+Shift+",
  },
  cvat: {
    name: "CVAT",
    bindings: { ...LABELIMG, box: ["N"], previous: ["D"], next: ["F"] },
    nudge: "",
    stride: "Shift+",
  },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof presets;
export const PRESETS: Record<PresetName, Preset> = presets;

const NAMES: Record<string, string> = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const ARROWS = { "←": [-1, 0], "→": [1, 0], "↑": [0, -1], "↓": [0, 1] } as const;

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

/** A key press as the table spells it. Command counts as Ctrl. */
export function chord({ key, code, ctrlKey, metaKey, shiftKey, altKey }: Press): string {
  // A key of another alphabet stands for the Latin letter in its place.
  const name = NAMES[key] ?? (/^Key/.test(code) && /^[^ -~]$/.test(key) ? code.slice(3) : key);
  // Shift and AltGr are part of how a sign or a digit is typed on some keyboards.
  if (/^[^A-Za-z]$/.test(name) && !(name in ARROWS)) return (ctrlKey && !altKey) || metaKey ? `Ctrl+${name}` : name;
  const modifiers = `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${shiftKey ? "Shift+" : ""}`;
  return modifiers + (name.length === 1 ? name.toUpperCase() : name);
}

export type Action = { command: CommandName } | { classIndex: number } | { arrow: readonly [number, number] };

/** While `steering` the pointer, the arrows are its own in every preset. */
export function actionFor(press: Press, preset: Preset, steering = false): Action | undefined {
  const pressed = chord(press);
  const { bindings, nudge, stride } = steering && press.key.startsWith("Arrow") ? presets.labelimg : preset;
  const command = (Object.keys(bindings) as CommandName[]).find((name) => bindings[name]?.includes(pressed));
  if (command) return { command };
  if (/^\d$/.test(pressed)) return { classIndex: (Number(pressed) + 9) % 10 };
  for (const [arrow, [x, y]] of Object.entries(ARROWS)) {
    if (pressed === nudge + arrow) return { arrow: [x, y] };
    if (pressed === stride + arrow) return { arrow: [10 * x, 10 * y] };
  }
  return undefined;
}
