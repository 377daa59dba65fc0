import type { PresetName } from "./keys";
import { Store } from "./Store";

const KEY = "flawline.editor";
const DEFAULTS = { preset: "labelimg" as PresetName, crosshair: true, names: true, fill: false, keepZoom: false };
export type Preferences = typeof DEFAULTS;

/** Kept in this browser. */
export const preferences = new Store<Preferences>({ ...DEFAULTS, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") });
preferences.subscribe(() => {
  try {
    localStorage.setItem(KEY, JSON.stringify(preferences.state));
  } catch {
    // Unsent work has filled the storage, so the choice lasts only as long as the page.
  }
});
