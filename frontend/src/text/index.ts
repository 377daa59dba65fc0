/** All text of the interface, in the first of the browser's languages that it has. */
import type { Catalogue } from "./catalogue";
import * as en from "./en";
import * as zh from "./zh";

const chinese = globalThis.navigator?.languages?.find((tag) => /^(en|zh)\b/i.test(tag))?.match(/^zh/i);

export const language = chinese ? "zh-Hans" : "en";
export const text: Catalogue = chinese ? zh : en;
