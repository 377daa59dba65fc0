/** Which keys run which command, for each preset. The help sheet and the tooltips read the same table. */
import type { CommandName } from "./commands";

type Bindings = Partial<Record<CommandName, readonly string[]>>;

const COMMON: Bindings = {
  select: ["V"],
  pan: ["M"],
  polygon: ["P"],
  brush: ["B"],
  eraser: ["E"],
  circle: ["C"],
  ellipse: ["O"],
  polyline: ["L"],
  point: ["X"],
  smallerBrush: ["["],
  largerBrush: ["]"],
  keyboardPointer: ["K"],
  finish: ["Enter"],
  cancel: ["Escape"],
  remove: ["Delete", "Backspace"],
  removeVertex: ["Shift+Delete", "Shift+Backspace"],
  duplicate: ["Ctrl+D"],
  copyPrevious: ["Ctrl+V"],
  undo: ["Ctrl+Z"],
  redo: ["Ctrl+Shift+Z", "Ctrl+Y"],
  selectAll: ["Ctrl+A"],
  selectNext: ["."],
  selectPrevious: [","],
  hide: ["Shift+H"],
  lock: ["Shift+L"],
  release: ["Shift+U"],
  findClass: ["/"],
  tag: ["T"],
  good: ["G"],
  confirm: ["Space"],
  zoomIn: ["+", "="],
  zoomOut: ["-"],
  fit: ["Z"],
  zoomToSelection: ["Shift+Z"],
  peek: ["H"],
  fill: ["U"],
  invert: ["I"],
  logarithmic: ["J"],
  stretch: ["S"],
  history: ["Y"],
  help: ["?"],
};

/** `nudge` and `stride` are the modifiers with which an arrow moves by one pixel and by ten. */
type Preset = { name: string; bindings: Bindings; nudge: string; stride: string };

const presets = {
  labelimg: {
    name: "LabelImg",
    bindings: { ...COMMON, box: ["W"], previous: ["A"], next: ["D"] },
    nudge: "",
    stride: "Shift+",
  },
  via: {
    name: "VIA",
    bindings: { ...COMMON, box: ["W"], previous: ["←"], next: ["→"], remove: ["D", "Delete", "Backspace"] },
    nudge: "Shift+",
    stride: "Ctrl+Shift+",
  },
  cvat: {
    name: "CVAT",
    bindings: { ...COMMON, box: ["N"], previous: ["D"], next: ["F"] },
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

export function actionFor(press: Press, { bindings, nudge, stride }: Preset): Action | undefined {
  const pressed = chord(press);
  const command = (Object.keys(bindings) as CommandName[]).find((name) => bindings[name]?.includes(pressed));
  if (command) return { command };
  if (/^\d$/.test(pressed)) return { classIndex: (Number(pressed) + 9) % 10 };
  for (const [arrow, [x, y]] of Object.entries(ARROWS)) {
    if (pressed === nudge + arrow) return { arrow: [x, y] };
    if (pressed === stride + arrow) return { arrow: [10 * x, 10 * y] };
  }
  return undefined;
}
