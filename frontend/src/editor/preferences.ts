import type { PresetName } from "./keys";
import { Store } from "./Store";

const KEY = "flawline.editor";
const DEFAULTS = { preset: "labelimg" as PresetName, crosshair: true, names: true, fill: false, keepZoom: false };
export type Preferences = typeof DEFAULTS;

/** Kept in this browser. */
export const preferences = new Store<Preferences>({ ...DEFAULTS, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") });
preferences.subscribe(() => localStorage.setItem(KEY, JSON.stringify(preferences.state)));
