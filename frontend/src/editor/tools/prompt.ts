/** The tools whose mask comes from the server. They gather clicks and a box; `Outliner` fetches the answer. */
import { box, whole, within } from "../geometry/build";
import { dragging } from "./drag";
import { committed, type Prompt, type State, type Step } from "./machine";

/** The server's limit. */
const MOST_CLICKS = 64;

/** Each prompt is the one before it with a further click, or a new box, so that either can be taken back. */
const waiting = (prompts: readonly Prompt[]): Step =>
  prompts.length ? { next: prompting(prompts), preview: { prompt: prompts.at(-1), waits: true } } : {};

/** Keeps the last answer on the screen while the button is down. */
function showing(prompt: Prompt | undefined, step: Step): Step {
  const { next, preview } = step;
  if (!next || preview?.waits) return step;
  return { ...step, next: (input, scene) => showing(prompt, next(input, scene)), preview: { ...preview, prompt } };
}

function prompting(prompts: readonly Prompt[]): State {
  const prompt = prompts.at(-1);
  return (input, { outline, label, size }) => {
    if (input.type === "back") return waiting(prompts.slice(0, -1));
    if (input.type === "finish" && outline?.mask && outline.prompt === prompt)
      return committed({ remove: [], add: [{ ...outline.mask, ...label }] });
    if (input.type !== "down") return waiting(prompts);
    const [from, positive] = [within(input.at, size), !input.alt && !input.shift];
    const clicks = [...(prompt?.clicks ?? []), { at: from, positive }];
    const counts = prompt ? clicks.length <= MOST_CLICKS : positive;
    const drag = dragging(from, {
      show: (to) => ({ marquee: box(whole(from), whole(within(to, size)))?.bbox }),
      drop: (shown) => waiting(shown?.marquee ? [...prompts, { box: shown.marquee, clicks: [] }] : prompts),
      click: waiting(counts ? [...prompts, { ...prompt, clicks }] : prompts),
    });
    return { ...showing(prompt, drag), select: [] };
  };
}

export const promptForMask = prompting([]);
