import { text } from "@/text";

export type Measure = keyof typeof text.teams.progress.counts;

export const MEASURES = Object.keys(text.teams.progress.counts) as Measure[];
export const PERIODS = [7, 14, 30, 90];

export const progressSearch = (search: Record<string, unknown>): { days?: number; measure?: Measure } => ({
  days: PERIODS.find((days) => days === search.days),
  measure: MEASURES.find((measure) => measure === search.measure),
});
