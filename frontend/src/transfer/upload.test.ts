import fc from "fast-check";
import { expect, test } from "vitest";
import { parcelOf, partsOf } from "./upload";

const fileAt = (path, content = "x") =>
  Object.assign(new File([content], path.split("/").at(-1), { lastModified: 1e12 }), { path });
const bytesOf = async (stream) => new Uint8Array(await new Response(stream).arrayBuffer());

test("parts are full but for the last, and hold every byte in order", async () => {
  const property = fc.asyncProperty(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 9 }), async (chunks, size) => {
    const parts = [];
    for await (const part of partsOf(ReadableStream.from(chunks), size)) parts.push([...part]);
    expect(parts.flat()).toEqual(chunks.flatMap((chunk) => [...chunk]));
    expect(parts.slice(0, -1).every((part) => part.length === size)).toBe(true);
  });
  await fc.assert(property, { seed: 1 });
});

test("a folder gives the same zip in any order, of the size announced", async () => {
  const files = [fileAt("/parts/images/划痕.jpg"), fileAt("/parts/a.xml", "<annotation/>")];
  const [one, other] = [parcelOf(files), parcelOf(files.toReversed())];
  const bytes = await bytesOf(one.open());
  expect([one.name, one.size, one.fingerprint]).toEqual(["parts.zip", bytes.length, other.fingerprint]);
  expect(await bytesOf(other.open())).toEqual(bytes);
  expect(new TextDecoder().decode(bytes)).not.toContain("parts/");
});

test("a single file goes as it is, and a changed one is not resumed", () => {
  const [before, after] = [parcelOf([fileAt("./parts.zip")]), parcelOf([fileAt("./parts.zip", "xy")])];
  expect([before.name, before.size]).toEqual(["parts.zip", 1]);
  expect(before.fingerprint).not.toBe(after.fingerprint);
});
