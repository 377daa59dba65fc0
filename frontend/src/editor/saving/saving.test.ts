// @vitest-environment jsdom
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import type { Shape } from "@/shapes/types";
import { followInLabels, withMarks, type Labels } from "./changes";
import type { Draft } from "./Draft";
import { Outbox } from "./Outbox";
import { Failure, type Server } from "./server";
import { Shelf } from "./Shelf";

const boxAt = (x: number): Shape => ({ class: "dent", class_id: 1, kind: "box", bbox: [x, 0, x + 1, 1] });
const places = (labels: Labels) => labels.shapes.map(({ bbox }) => bbox[0]).sort((a, b) => a - b);
const idle = () => new Promise((resolve) => setTimeout(resolve));

/** One image behind a line that can fail before or after a save takes effect. */
function fakeServer(...boxes: number[]) {
  const state = {
    labels: { labelled: boxes.length > 0, shapes: boxes.map(boxAt), tags: [], attributes: {} } as Labels,
    revision: 0,
    line: "up" as "up" | "down" | "losesAnswers" | "refuses" | "slow",
    user: 1,
    digest: "a",
    survivors: new Map(),
    handedIn: [] as number[],
  };
  const revisions = [state.labels];
  const record = (labels: Labels) => Object.assign(state, { labels, revision: revisions.push(labels) - 1 });
  const otherSaves = (change: Edit) => record(edited(state.labels, change));
  const saved = () => ({
    labels: structuredClone(state.labels),
    revision: state.revision,
  });
  const reach = async <T>(answer: () => T) => {
    if (state.line === "down") throw new Failure("unreachable");
    return answer();
  };
  const server: Server = {
    user: () => reach(() => state.user),
    open: (id) => reach(() => [{ id, project: 1, name: "a.png", digest: state.digest }, saved()]),
    load: () => reach(saved),
    revision: (_, revision) =>
      reach(() => ({ labels: followInLabels(revisions[revision], state.survivors), revision })),
    handIn: (_, revision) => reach(() => revision === state.revision && state.handedIn.push(revision) > 0),
    survivors: () => reach(() => state.survivors),
    save: (_, labels, basedOn) =>
      reach(() => {
        if (state.line === "refuses") throw new Failure("refused", "No.");
        if (basedOn !== state.revision) return null;
        record(followInLabels(labels, state.survivors));
        if (state.line === "losesAnswers") throw new Failure("unreachable");
        return saved();
      }).then((answer) => (state.line === "slow" ? idle().then(() => answer) : answer)),
  };
  const tab = (user = 1) => new Outbox(user, server, new Shelf(localStorage, user));
  return Object.assign(state, { tab, record, otherSaves });
}

type Edit = { add?: number[]; remove?: number[] };

function edited(labels: Labels, { add = [], remove = [] }: Edit) {
  const kept = labels.shapes.filter(({ bbox }) => !remove.includes(bbox[0]));
  return withMarks(labels, { shapes: [...kept, ...add.map(boxAt)] });
}

function edit(draft: Draft, change: Edit) {
  draft.edit(edited(draft.state.labels, change));
  return draft.settle();
}

async function closeWithUnsent(
  server: ReturnType<typeof fakeServer>,
  change: Edit,
  line = "down" as typeof server.line,
) {
  const outbox = server.tab();
  const draft = await outbox.open(1);
  server.line = line;
  await edit(draft, change);
  outbox.close();
  server.line = "up";
}

async function reopen(server: ReturnType<typeof fakeServer>) {
  const outbox = server.tab();
  for (let round = 0; round < 5; round++) await outbox.attend().then(idle);
  return outbox;
}

beforeEach(() => localStorage.clear());

test("two people's edits are both kept, and the later one is told", async () => {
  const server = fakeServer(1, 2, 3);
  const [first, second] = [await server.tab().open(1), await server.tab(2).open(1)];
  await edit(first, { remove: [1, 2], add: [10] });
  await edit(second, { remove: [2], add: [20] });
  expect(places(server.labels)).toEqual([3, 10, 20]);
  expect(second.state.news).toMatchObject([{ shapes: { added: [boxAt(10)], removed: [boxAt(1)] } }]);
  expect(localStorage).toHaveLength(0);
});

test("undo takes back only one's own edit", async () => {
  const server = fakeServer();
  const [first, second] = [await server.tab().open(1), await server.tab(2).open(1)];
  await edit(first, { add: [1] });
  await edit(second, { add: [2] });
  second.step("undo");
  await second.settle();
  expect(places(server.labels)).toEqual([1]);
  second.step("redo");
  await second.settle();
  expect(places(server.labels)).toEqual([1, 2]);
});

test("no merge declares a good part, and a shape outweighs one", async () => {
  const server = fakeServer(1, 2);
  const [first, second] = [await server.tab().open(1), await server.tab(2).open(1)];
  await edit(first, { remove: [1] });
  await edit(second, { remove: [2] });
  expect(server.labels).toMatchObject({ labelled: false, shapes: [] });
  await edit(first, { add: [3] });
  second.edit(withMarks(second.state.labels, {}, true));
  await second.settle();
  expect(places(server.labels)).toEqual([3]);
});

test("a shape moved while its class was merged is not doubled", async () => {
  const server = fakeServer(1, 2);
  const draft = await server.tab().open(1);
  server.survivors.set(1, { class: "pit", class_id: 2 });
  server.record(followInLabels(server.labels, server.survivors));
  await edit(draft, { remove: [1], add: [5] });
  expect(places(server.labels)).toEqual([2, 5]);
  expect(draft.state).toMatchObject({ merges: [["dent", "pit"]], news: [] });
  draft.step("undo");
  await draft.settle();
  expect(places(server.labels)).toEqual([1, 2]);
});

test("unsent work is left alone while its tab lives, by other users, and in another data folder", async () => {
  const server = fakeServer();
  const owner = server.tab();
  const draft = await owner.open(1);
  server.line = "down";
  await edit(draft, { add: [1] });
  server.line = "up";
  await server.tab().attend();
  server.user = 2;
  await owner.attend();
  expect(draft.state.failure?.kind).toBe("signedOut");
  owner.close();
  await server.tab(2).attend();
  Object.assign(server, { user: 1, digest: "b" });
  await server.tab().attend();
  await idle();
  expect(server.revision).toBe(0);
  server.digest = "a";
  await server.tab().attend();
  await idle();
  expect(places(server.labels)).toEqual([1]);
});

test("work from a closed tab meets someone else's with a notice", async () => {
  const server = fakeServer(1, 2);
  await closeWithUnsent(server, { add: [3] });
  server.otherSaves({ remove: [1], add: [4] });
  const { collided } = (await reopen(server)).state;
  expect(places(server.labels)).toEqual([2, 3, 4]);
  expect(collided[0].state.news).toMatchObject([{ shapes: { added: [boxAt(4)], removed: [boxAt(1)] } }]);
});

test("a save that arrived as the tab closed does not bring back a shape that was corrected since", async () => {
  const server = fakeServer();
  await closeWithUnsent(server, { add: [1] }, "losesAnswers");
  server.otherSaves({ remove: [1], add: [2] });
  await reopen(server);
  expect([places(server.labels), server.revision, localStorage.length]).toEqual([[2], 2, 0]);
});

test("two closed tabs' work on one image is all saved, though the first is still on its way", async () => {
  const server = fakeServer();
  await closeWithUnsent(server, { add: [1] });
  await closeWithUnsent(server, { add: [2] });
  server.line = "slow";
  await reopen(server);
  expect([places(server.labels), localStorage.length]).toEqual([[1, 2], 0]);
});

test.each([
  ["is handed in once it is saved", [], [1]],
  ["is not handed in with changes that the user has not seen", [2], []],
])("an image confirmed offline %s", async (_, theirs, handedIn) => {
  const server = fakeServer();
  const outbox = server.tab();
  const draft = await outbox.open(1);
  server.line = "down";
  await edit(draft, { add: [1] });
  draft.handInLater();
  outbox.close();
  server.line = "up";
  if (theirs.length) server.otherSaves({ add: theirs });
  await reopen(server);
  expect([server.handedIn, localStorage.length]).toEqual([handedIn, 0]);
});

test("refused work is kept until it is accepted or discarded", async () => {
  const server = fakeServer();
  const outbox = server.tab();
  const draft = await outbox.open(1);
  server.line = "refuses";
  await edit(draft, { add: [1] });
  expect(outbox.state.refused).toMatchObject([{ reason: "No." }]);
  server.line = "up";
  await edit(draft, { add: [2] });
  server.line = "refuses";
  await edit(draft, { add: [3] });
  outbox.state.refused[0].discard();
  expect([places(server.labels), places(draft.state.labels), localStorage.length]).toEqual([[1, 2], [1, 2], 0]);
});

test("whatever fails, and whenever the tab closes, the server ends with exactly what was drawn", async () => {
  const events = fc.constantFrom(
    ...(["add", "move", "delete", "other", "corrected", "retry", "reopen", "up", "down", "losesAnswers"] as const),
  );
  const property = fc.asyncProperty(fc.array(events, { maxLength: 25, size: "max" }), async (story) => {
    localStorage.clear();
    const server = fakeServer();
    let [outbox, mine, theirs] = [server.tab(), [] as number[], [] as number[]];
    let draft = await outbox.open(1);
    for (const [x, event] of [...story, "reopen" as const].entries()) {
      if (event === "add" || event === "move" || event === "delete") {
        const [remove, add] = [event === "add" ? [] : mine.slice(-1), event === "delete" ? [] : [x]];
        mine = [...mine.filter((place) => !remove.includes(place)), ...add];
        await edit(draft, { remove, add });
      } else if (event === "other") {
        theirs = [...theirs, x];
        server.otherSaves({ add: [x] });
      } else if (event === "corrected") {
        const remove = places(server.labels)
          .filter((place) => mine.includes(place))
          .slice(-1);
        mine = mine.filter((place) => !remove.includes(place));
        server.otherSaves({ remove });
      } else if (event === "retry") await outbox.attend();
      else if (event === "reopen") {
        outbox.close();
        server.line = "up";
        await (outbox = server.tab()).attend();
        await (draft = await outbox.open(1)).settle();
      } else server.line = event;
    }
    expect(places(server.labels)).toEqual([...mine, ...theirs].sort((a, b) => a - b));
    expect(localStorage).toHaveLength(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
