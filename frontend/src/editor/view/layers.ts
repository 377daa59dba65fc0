/** What is drawn: a still layer with the resting shapes, and a live one with whatever follows the pointer. */
import type { Shape, Tag } from "@/shapes/types";
import { text } from "@/text";
import { percent } from "@/text/format";
import { without, type Editor, type LabelClass } from "../Editor";
import { handles } from "../geometry/handles";
import { brushCentre } from "../geometry/stroke";
import type { Preferences } from "../preferences";
import { keyOf } from "../saving/changes";
import { isShape } from "../suggestions";
import { TOOLS } from "../tools";
import type { Look, Painter } from "./Painter";

const [INSIDE, OUTSIDE] = ["#40c057", "#fa5252"];

export function looks(classes: readonly LabelClass[]): (mark: Tag | undefined) => Look {
  const byId = new Map<number | undefined, Look>(classes.map((entry) => [entry.id, entry]));
  return (mark) => byId.get(mark?.class_id) ?? { colour: "#ffffff", name: mark?.class ?? "" };
}

export function suggestedLooks(classes: readonly LabelClass[]): (mark: Tag) => Look {
  const lookOf = looks(classes);
  return (mark) => {
    const { colour, name } = lookOf(mark);
    return { colour, name: text.editor.suggestions.name(name, mark.score === undefined ? "" : percent(mark.score)) };
  };
}

/** The still layer is drawn again only when one of these changes. */
export function stillInputs({ state }: Editor): unknown[] {
  const { sheet, labels, open, turn, hidden, selected, classes, tone, peek } = state;
  const news = sheet?.draft.state.news;
  return [sheet, sheet?.picture.state, news, labels, open, turn, hidden, selected, classes, tone, peek];
}

export function paintStill(painter: Painter, editor: Editor, { fill, names }: Preferences): void {
  const { sheet, labels, hidden, selected, peek } = editor.state;
  if (peek) return;
  const shapes = without(labels.shapes, [...hidden, ...selected]);
  const news = new Set(sheet?.draft.state.news.flatMap((change) => change.shapes.added.map(keyOf)));
  const theirs = news.size ? shapes.filter((shape) => news.has(keyOf(shape))) : [];
  painter.shapes(without(shapes, theirs), { lookOf: looks(editor.state.classes), fill, names });
  painter.shapes(theirs, { lookOf: looks(editor.state.classes), fill, names, dashed: true });
  // Never filled: the labeller must see the texture to judge them.
  const [current, lookOf] = [editor.suggestion?.mark, suggestedLooks(editor.state.classes)];
  const others = editor.state.open.shown.map(({ mark }) => mark).filter((mark) => mark !== current);
  painter.shapes(others.filter(isShape), { lookOf, names, dotted: true });
  if (!current || !isShape(current)) return;
  const look = { ...lookOf(current), lit: true };
  painter.shapes([current], { lookOf: () => look, names: true, bold: true, dotted: true });
}

export function paintLive(painter: Painter, editor: Editor, { fill, names, crosshair }: Preferences): void {
  const { gesture, selected, pointer, peek, pins, scale, brush, keyboardPointer, outline } = editor.state;
  if (peek) return;
  const { remove = [], add = [], line, marquee, swept, prompt } = gesture.preview ?? {};
  const [lookOf, tool] = [looks(editor.state.classes), TOOLS[editor.tool]];
  const active: Shape[] = [...without(selected, remove), ...add];
  if (gesture.hover) painter.shapes(without([gesture.hover], active), { lookOf, bold: true, names: true });
  painter.shapes(active, { lookOf, bold: true, fill: fill || active.length > 1, names: names && !gesture.next });
  const [only, another] = active;
  if (only && !another && !gesture.next && editor.editable && !tool.round) {
    if (only.kind === "mask") painter.marquee(only.bbox);
    painter.handles(handles(only, editor.reach), lookOf(only).colour);
  }
  if (swept) painter.region(swept.region, swept.erases ? "white" : lookOf(only ?? editor.label).colour);
  if (line) painter.line(line, lookOf(editor.label).colour);
  if (marquee) painter.marquee(marquee);
  if (prompt?.box) painter.marquee(prompt.box);
  if (prompt && outline?.mask)
    painter.shapes([outline.mask], { lookOf: () => lookOf(editor.label), fill, bold: true, dotted: true });
  for (const { at, positive } of prompt?.clicks ?? []) painter.dot(at, 3.5, positive ? INSIDE : OUTSIDE);
  for (const { area } of pins) if (area) painter.marquee(area);
  pins.forEach(({ at }, i) => painter.pin(at, i + 1));
  if (!pointer) return;
  if (tool.round) painter.ring(brushCentre(pointer, brush), brush / 2, "white");
  if (keyboardPointer) painter.ring(pointer, 3 / scale, "white");
  if (keyboardPointer || (crosshair && tool.needsClass && !tool.round)) painter.crosshair(pointer);
}
