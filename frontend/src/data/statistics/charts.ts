import type { EChartsOption } from "echarts";
import type { Schemas } from "@/api/client";
import { SERIES_COLOURS } from "@/components/Chart";
import { text } from "@/text";
import { count } from "@/text/format";
import { total } from "../total";

export const ALL_SPLITS = ["train", "val", "test", "none"] as const;

type Named = { name: string; colour: string };
const name = { width: 150, overflow: "truncate" } as const;

export function balanceChart(rows: { name: string; images: Schemas["BySplit"] }[]): EChartsOption {
  const used = ALL_SPLITS.filter((split) => rows.some(({ images }) => images[split]));
  return {
    legend: {},
    tooltip: { trigger: "axis", axisPointer: { type: "shadow" } },
    grid: { right: 56 },
    xAxis: { type: "value", minInterval: 1 },
    yAxis: { type: "category", inverse: true, data: rows.map((row) => row.name), axisLabel: { ...name, interval: 0 } },
    series: used.map((split) => ({
      type: "bar",
      id: split,
      name: text.data.splits[split],
      stack: "all",
      barMaxWidth: 20,
      color: split === "none" ? "#999999" : SERIES_COLOURS[ALL_SPLITS.indexOf(split)],
      data: rows.map(({ images }) => images[split]),
      label: {
        show: split === used.at(-1),
        position: "right",
        color: "#888",
        formatter: ({ dataIndex }) => count(total(rows[dataIndex]?.images ?? [])),
      },
    })),
  };
}

/** Bars stacked by class. */
export function histogram(labels: string[], series: (Named & { counts: number[] })[]): EChartsOption {
  const used = labels.map((_, bin) => series.some(({ counts }) => counts[bin]));
  return {
    tooltip: { trigger: "item" },
    legend: { itemWidth: 10, itemHeight: 10 },
    xAxis: { type: "category", data: labels, min: used.indexOf(true), max: used.lastIndexOf(true) },
    yAxis: { type: "value", minInterval: 1 },
    series: series.map(({ name, colour, counts }) => ({
      type: "bar",
      name,
      stack: "all",
      barMaxWidth: 64,
      color: colour,
      data: counts,
    })),
  };
}

export function heatMap(xs: string[], ys: string[], grids: number[][][]): EChartsOption {
  const data = ys.flatMap((_, y) => xs.map((_, x) => [x, y, total(grids.map((grid) => grid[y]?.[x] ?? 0))] as const));
  const axis = { type: "category", show: false } as const;
  const max = Math.max(...data.map((cell) => cell[2]), 1);
  return {
    tooltip: { formatter: (point) => text.data.grid.shapes((point as { value: number[] }).value[2] ?? 0) },
    grid: { left: 0, right: 64, top: 0, bottom: 0 },
    xAxis: { ...axis, data: xs },
    yAxis: { ...axis, data: ys, inverse: true },
    visualMap: {
      min: 0,
      max,
      right: 0,
      top: "middle",
      itemWidth: 10,
      text: [count(max), "0"],
      textStyle: { color: "#888" },
      inRange: { color: ["rgba(74, 150, 182, 0.06)", "rgba(74, 150, 182, 1)"] },
    },
    series: [{ type: "heatmap", data: data.map((cell) => [...cell]) }],
  };
}
