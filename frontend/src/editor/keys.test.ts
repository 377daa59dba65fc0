import { expect, test } from "vitest";
import { actionFor, PRESETS } from "./keys";

const press = (key: string, more = {}) => ({
  key,
  code: "",
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  altKey: false,
  ...more,
});

test.each(Object.values(PRESETS))("no key of $name does two things", ({ bindings, nudge, stride }) => {
  const keys = [...Object.values(bindings).flat(), `${nudge}←`, `${stride}←`];
  expect(new Set(keys).size).toBe(keys.length);
});

test("D follows each program's habit", () => {
  expect(Object.values(PRESETS).map((preset) => actionFor(press("d"), preset))).toEqual(
    ["next", "remove", "previous"].map((command) => ({ command })),
  );
});

test("keys work with Caps Lock, Command, a French number row and a Russian layout", () => {
  const action = (key: string, more = {}) => actionFor(press(key, more), PRESETS.labelimg);
  expect(action("W")).toEqual({ command: "box" });
  expect(action("z", { metaKey: true })).toEqual({ command: "undo" });
  expect(action("2", { shiftKey: true })).toEqual({ classIndex: 1 });
  expect(action("ц", { code: "KeyW" })).toEqual({ command: "box" });
  expect(action("1", { ctrlKey: true })).toBeUndefined();
});
