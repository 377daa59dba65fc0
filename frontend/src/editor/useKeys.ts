import { useEffect } from "react";
import { COMMANDS, pressArrow, type CommandName, type Context } from "./commands";
import { actionFor, PRESETS } from "./keys";
import { preferences } from "./preferences";

/** Holding any other key down runs its command once: nobody means to pass fifty parts unseen. */
const REPEATING: CommandName[] = [
  "previous",
  "next",
  "undo",
  "redo",
  "zoomIn",
  "zoomOut",
  "smallerBrush",
  "largerBrush",
  "selectNext",
  "selectPrevious",
  "nextSuggestion",
  "previousSuggestion",
  "moreSuggestions",
  "fewerSuggestions",
];

/** Fields and dialogs keep all their keys, and a control keeps those that work it. */
function belongsElsewhere({ target, key }: KeyboardEvent): boolean {
  const inside = (selector: string) => target instanceof Element && !!target.closest(selector);
  if (inside("input, textarea, select, [role=dialog], [role=menu]") || document.querySelector("[aria-modal=true]"))
    return true;
  return key.startsWith("Arrow") ? inside("[role=slider]") : (key === " " || key === "Enter") && inside("button, a");
}

export function useKeys(context: Context): void {
  useEffect(() => {
    const { editor, view } = context;
    const actionOf = (event: KeyboardEvent) =>
      actionFor(event, PRESETS[preferences.state.preset], editor.state.keyboardPointer);

    function press(event: KeyboardEvent) {
      const action = !belongsElsewhere(event) && actionOf(event);
      if (!action) return;
      event.preventDefault();
      if ("arrow" in action) pressArrow(context, action.arrow);
      else if ("classIndex" in action) editor.chooseClass(editor.state.classes[action.classIndex]?.id);
      else if (!event.repeat || REPEATING.includes(action.command)) COMMANDS[action.command](context);
    }

    // A button that was clicked would otherwise keep the focus, and take the next Space for itself.
    function click({ target, detail }: MouseEvent) {
      const button = target instanceof Element && target.closest("button:not([aria-haspopup], [role=dialog] *)");
      if (detail > 0 && button === document.activeElement) view.focus();
    }

    const listening = new AbortController();
    const options = { signal: listening.signal };
    const stopPeeking = () => editor.state.peek && editor.set({ peek: false });
    addEventListener("keydown", press, options);
    addEventListener("keyup", stopPeeking, options);
    addEventListener("blur", stopPeeking, options);
    addEventListener("click", click, options);
    // Keeps a polygon or a stroke that is under way.
    addEventListener("pagehide", () => editor.interrupt(), options);
    return () => listening.abort();
  }, [context]);
}
