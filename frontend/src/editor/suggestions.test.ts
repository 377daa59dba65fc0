// @vitest-environment jsdom
import { expect, test } from "vitest";
import type { Shape } from "@/shapes/types";
import { COMMANDS, type CommandName, type Context } from "./commands";
import { Editor, type LabelClass } from "./Editor";
import { NO_LABELS, withMarks } from "./saving/changes";
import { Draft } from "./saving/Draft";
import { Failure, type Server } from "./saving/server";
import type { Suggestion } from "./suggestions";
import type { Picture } from "./view/Picture";

const boxAt = (x: number, more = {}): Shape => ({
  class: "dent",
  class_id: 1,
  kind: "box",
  bbox: [x, 0, x + 9, 9],
  ...more,
});
const suggested = (x: number, score: number, more: Partial<Suggestion> = {}): Suggestion => ({
  key: `at ${x}`,
  by: "net:1",
  mark: boxAt(x, { score }),
  replaces: [],
  threshold: 0.5,
  ...more,
});

/** An editor whose server is away. */
function editing(suggestions: Suggestion[], shapes: Shape[] = []) {
  const away = () => Promise.reject(new Failure("unreachable"));
  const server = { load: away, save: away } as unknown as Server;
  const saved = { labels: withMarks(NO_LABELS, { shapes }), revision: 0, suggestions };
  const editor = new Editor();
  editor.set({ mayLabel: true, imageId: 1 });
  editor.setClasses([{ id: 1, name: "dent", defect: true, merged_ids: [] } as unknown as LabelClass]);
  const draft = new Draft({ id: 1, project: 1, name: "a", digest: "a" }, saved, server);
  editor.show({ draft, picture: { size: [100, 100] } as unknown as Picture });
  const state = { confirmed: 0 };
  const context = { editor, view: { reveal() {} }, walk: { confirm: () => state.confirmed++ } } as unknown as Context;
  const run = (...names: CommandName[]) => names.forEach((name) => COMMANDS[name](context));
  return Object.assign(state, { editor, run, shown: () => editor.state.open.shown.map(({ key }) => key) });
}

test("the slider decides what is shown and accepted, but never passes a part", () => {
  const desk = editing([suggested(20, 0.6), suggested(0, 0.9), suggested(40, 0.2)]);
  expect(desk.shown()).toEqual(["at 0", "at 20"]);
  desk.editor.setMinScore(0.1);
  expect(desk.shown()).toHaveLength(3);
  desk.editor.setMinScore(0.95);
  desk.run("acceptAll", "good");
  expect([desk.editor.state.hint?.name, desk.editor.state.labels.labelled]).toEqual(["heldBack", false]);
  desk.run("dismissAll", "good");
  expect(desk.editor.state.labels).toMatchObject({ labelled: true, shapes: [] });
  expect([desk.confirmed, Object.keys(desk.editor.state.labels.answers ?? {})]).toEqual([1, ["at 0", "at 20"]]);
});

test("a mask takes the place and the attributes of its box, and lapses if the box moves", () => {
  const box = boxAt(0, { attributes: { depth: 2 } });
  const mask: Shape = { ...boxAt(0), kind: "mask", runs: [0, 81] };
  const replaces = [{ class_id: 1, kind: "box", bbox: box.bbox }];
  const { editor, run, shown } = editing([suggested(0, 1, { mark: mask, by: "sam", replaces })], [box]);
  editor.commit({ remove: [box], add: [boxAt(1)] });
  expect(shown()).toEqual([]);
  run("undo", "accept");
  expect(editor.state.labels.shapes).toEqual([
    { ...mask, attributes: { depth: 2 }, origin: { by: "sam", corrected: false } },
  ]);
});

test("an anomaly is not accepted as a harmless class", () => {
  const { editor, run } = editing([suggested(0, 0.7, { mark: boxAt(0, { class: "", class_id: 0 }) })]);
  editor.setClasses(editor.state.classes.map((entry) => ({ ...entry, defect: false })));
  run("accept");
  expect([editor.state.hint?.name, editor.state.labels.shapes]).toEqual(["needsDefectClass", []]);
  expect(editor.mayPass()).toBe(false);
});

test("an anomaly takes the chosen class, and a copy has no origin", () => {
  const { editor, run } = editing([suggested(0, 0.7, { mark: boxAt(0, { class: "", class_id: 0 }) })]);
  run("correct", "duplicate");
  const shapes = editor.state.labels.shapes.map(({ class_id, origin }) => [class_id, origin?.by]);
  expect(shapes).toEqual([
    [1, "net:1"],
    [1, undefined],
  ]);
});
