import { expect, test } from "vitest";
import * as en from "./en";
import * as zh from "./zh";

const keys = (value: unknown, path = ""): string[] =>
  value instanceof Object && typeof value !== "function"
    ? Object.entries(value).flatMap(([key, part]) => keys(part, `${path}.${key}`))
    : [`${path}: ${typeof value}`];

// The type checker does not see into lists, or into tables that take any key.
test("the Chinese catalogue has the English one's entries", () => {
  expect(keys({ ...zh }).sort()).toEqual(keys({ ...en }).sort());
});
