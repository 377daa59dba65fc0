import type { Schemas } from "@/api/client";
import { percent } from "@/text/format";

export type Counts = Schemas["PartCounts"];

export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const totalOf = ({ passed, failed, errors }: Counts) => passed + failed + errors;

/** Rounded down, so that it reads 100% only if every part passed. */
export const yieldOf = (counts: Counts) =>
  totalOf(counts) ? Math.floor((1e4 * counts.passed) / totalOf(counts)) / 1e4 : null;

export const shownYield = (counts: Counts) => (totalOf(counts) ? percent(yieldOf(counts) ?? 0, 2) : "–");

export const toTheSecond = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
