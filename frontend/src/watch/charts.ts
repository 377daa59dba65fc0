import type { EChartsOption } from "echarts";
import type { Schemas } from "@/api/client";
import { SERIES_COLOURS } from "@/components/Chart";
import { text } from "@/text";
import { percent } from "@/text/format";
import { yieldOf } from "./figures";
import { LOOKS } from "./Verdict";

type Figures = Schemas["YieldFigures"];

const words = text.watch;
export const PARETO_BARS = 12;
const STEP_NAMES: Record<Figures["step"], Intl.DateTimeFormatOptions> = {
  quarter: { timeStyle: "short" },
  hour: { weekday: "short", hour: "numeric", minute: "2-digit" },
  day: { day: "numeric", month: "short" },
};
const share = (value: unknown) => (typeof value === "number" ? percent(value, 2) : "–");

/** Yield above, and below it the parts that it rests on. */
export function yieldChart({ points, step }: Figures): EChartsOption {
  const data = points.map(({ start }) => new Date(start).toLocaleString(undefined, STEP_NAMES[step]));
  const colours = { failed: LOOKS.fail.colour, errors: LOOKS.error.colour, passed: "#9aa5b1" };
  const sides = { left: 56, right: 12 };
  return {
    legend: {},
    tooltip: { trigger: "axis" },
    axisPointer: { link: [{ xAxisIndex: "all" }] },
    grid: [
      { ...sides, top: 40, bottom: "44%" },
      { ...sides, top: "63%", bottom: 28 },
    ],
    xAxis: [
      { type: "category", data, axisLabel: { show: false } },
      { type: "category", data, gridIndex: 1 },
    ],
    yAxis: [
      { type: "value", scale: true, max: 1, splitNumber: 4, axisLabel: { formatter: share } },
      { type: "value", gridIndex: 1, minInterval: 1, splitNumber: 2 },
    ],
    series: [
      {
        type: "line",
        name: words.counts.yield,
        data: points.map(yieldOf),
        symbol: "circle",
        symbolSize: 5,
        showAllSymbol: true,
        tooltip: { valueFormatter: share },
      },
      ...(["failed", "errors", "passed"] as const).map((name) => ({
        type: "bar" as const,
        name: words.counts[name],
        data: points.map((point) => point[name]),
        color: colours[name],
        stack: "parts",
        barMaxWidth: 36,
        xAxisIndex: 1,
        yAxisIndex: 1,
      })),
    ],
  };
}

const sumOf = (defects: Figures["defects"]) => defects.reduce((sum, { parts }) => sum + parts, 0);

export function paretoChart({ defects }: Figures): EChartsOption {
  const rest = defects.slice(PARETO_BARS);
  const bars = [
    ...defects.slice(0, PARETO_BARS),
    ...(rest.length ? [{ name: words.yield.others, parts: sumOf(rest) }] : []),
  ];
  return {
    legend: {},
    tooltip: { trigger: "axis" },
    xAxis: {
      type: "category",
      data: bars.map(({ name }) => name),
      axisLabel: { interval: 0, width: 110, overflow: "truncate", rotate: bars.length > 8 ? 30 : 0 },
    },
    yAxis: [
      // Both axes end at the whole, so that the line starts from the top of the first bar.
      { type: "value", minInterval: 1, max: sumOf(bars), splitLine: { show: false } },
      { type: "value", min: 0, max: 1, axisLabel: { formatter: share } },
    ],
    series: [
      { type: "bar", name: words.counts.parts, data: bars.map(({ parts }) => parts), barMaxWidth: 72 },
      {
        type: "line",
        name: words.yield.cumulative,
        data: bars.map((_, place) => sumOf(bars.slice(0, place + 1)) / sumOf(bars)),
        color: SERIES_COLOURS[1],
        yAxisIndex: 1,
        tooltip: { valueFormatter: share },
      },
    ],
  };
}
