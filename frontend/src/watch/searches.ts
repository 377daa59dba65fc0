/** What the yield and log pages keep in the URL, under the names that the API gives it. */
import type { operations } from "@/api/schema";
import { oneOf, words } from "@/data/filters";

export const VERDICTS = ["pass", "fail", "error"] as const;
export const PERIODS = [1, 7, 30, 90, 365];

export type LogSearch = Omit<NonNullable<operations["stations_parts_retrieve"]["parameters"]["query"]>, "limit">;

const time = (value: unknown) => (typeof value === "string" && !isNaN(Date.parse(value)) ? value : undefined);

export const logSearch = (search: Record<string, unknown>): LogSearch => ({
  part: words(search.part),
  lot: words(search.lot),
  verdict: oneOf(VERDICTS)(search.verdict),
  class: words(search.class),
  since: time(search.since),
  until: time(search.until),
  disputed: search.disputed === true || undefined,
  cursor: words(search.cursor),
});

export const yieldSearch = (search: Record<string, unknown>): { days?: number; lot?: string } => ({
  days: oneOf(PERIODS)(search.days),
  lot: words(search.lot),
});
