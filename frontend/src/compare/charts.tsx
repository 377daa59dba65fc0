import { Chip, Group, SimpleGrid, Text } from "@mantine/core";
import type { CustomSeriesOption, ECElementEvent, EChartsOption, LineSeriesOption } from "echarts";
import { useState } from "react";
import { Chart } from "@/components/Chart";
import { ClassName } from "@/components/ClassName";
import { text } from "@/text";
import { colourOfModel } from "./colours";
import { points, span } from "./Figure";
import { useCompareState, type Comparison } from "./state";

type Props = { comparison: Comparison };
const words = text.compare;
const MOST_CLASSES = 24; // in a chart; the table has them all
const MOST_BANDS = 5; // more would hide the curves
const GROUP_WIDTH = 0.7;
const SHARES = {
  type: "value",
  min: 0,
  max: 1,
  axisLabel: { formatter: (v: number) => `${Math.round(100 * v)}` },
} as const;

const withExamples = ({ classes }: Comparison) =>
  classes.flatMap((row, index) => (row.examples ? [{ ...row, index }] : [])).slice(0, MOST_CLASSES);

/** Intervals as upright lines. Each row is x, low and high; `shift` moves them by a share of a category's width. */
function whiskers(name: string, data: (number | null | undefined)[][], shift = 0): CustomSeriesOption {
  return {
    type: "custom",
    name,
    data: data.filter((row) => row.every((value) => value != null)) as number[][],
    encode: { x: 0, y: [1, 2] },
    silent: true,
    z: 3,
    renderItem(_, api) {
      const [low, high] = [1, 2].map((end) => api.coord([api.value(0), api.value(end)])) as [number[], number[]];
      const x = Number(low[0]) + (shift && shift * Number((api.size?.([1, 0]) as number[])[0]));
      return {
        type: "line",
        shape: { x1: x, y1: low[1], x2: x, y2: high[1] },
        style: { stroke: getComputedStyle(document.body).color, lineWidth: 1 },
      };
    },
  };
}

export function Bars({ comparison }: Props) {
  const { change } = useCompareState();
  const [{ models, metric }, classes] = [comparison, withExamples(comparison)];
  const figuresOf = (model: number) => classes.map(({ index }) => models[model]?.figures[metric]?.[index]);
  const option: EChartsOption = {
    color: models.map((_, index) => colourOfModel(index)),
    legend: { type: "scroll", selectedMode: false },
    xAxis: {
      type: "category",
      data: classes.map(({ name }) => name),
      axisLabel: { interval: 0, overflow: "truncate", width: 900 / classes.length },
    },
    yAxis: SHARES,
    tooltip: {
      formatter(hit) {
        const { seriesIndex = 0, dataIndex, seriesName, name } = hit as ECElementEvent;
        const figure = figuresOf(seriesIndex)[dataIndex];
        return figure?.value == null ? "" : `${seriesName}\n${name}: ${points(figure.value)} (${span(figure)})`;
      },
    },
    series: [
      ...models.map(({ name }, model) => ({
        type: "bar" as const,
        name,
        barGap: 0,
        barCategoryGap: `${100 - 100 * GROUP_WIDTH}%`,
        itemStyle: { opacity: 0.7 },
        data: figuresOf(model).map((figure) => figure?.value),
      })),
      ...models.map(({ name }, model) =>
        whiskers(
          name,
          figuresOf(model).map((figure, x) => [x, figure?.low, figure?.high]),
          GROUP_WIDTH * ((model + 0.5) / models.length - 0.5),
        ),
      ),
    ],
  };
  const open = ({ seriesIndex = 0, dataIndex }: ECElementEvent) =>
    change({ focus: { model: Number(models[seriesIndex]?.id), involving: classes[dataIndex]?.id } });
  return <Chart option={option} label={words.byClass(words.metrics[metric].name)} height={300} onClick={open} />;
}

export function Speed({ comparison: { models, metric } }: Props) {
  const { change } = useCompareState();
  const timed = models.flatMap((model, index) =>
    model.latency_ms === null ? [] : [{ ...model, colour: colourOfModel(index), mean: model.figures[metric]?.at(-1) }],
  );
  const named = { nameLocation: "middle", nameGap: 30 } as const;
  const option: EChartsOption = {
    grid: { right: 60, top: 24 },
    xAxis: { type: "value", min: 0, name: words.speed.axis, ...named },
    yAxis: { ...SHARES, min: undefined, max: undefined, scale: true, name: words.metrics[metric].name, ...named },
    series: [
      {
        type: "scatter",
        symbolSize: 13,
        z: 4,
        label: { show: true, position: "right", formatter: ({ name }) => name, color: "inherit" },
        labelLayout: { moveOverlap: "shiftY" },
        data: timed.map(({ name, latency_ms, mean, colour }) => ({
          name,
          value: [Number(latency_ms), mean?.value ?? NaN],
          itemStyle: { color: colour, opacity: 1 },
        })),
      },
      whiskers(
        "",
        timed.map(({ latency_ms, mean }) => [latency_ms, mean?.low, mean?.high]),
      ),
    ],
  };
  const open = ({ dataIndex }: ECElementEvent) => change({ focus: { model: Number(timed[dataIndex]?.id) } });
  return <Chart option={option} label={words.speed.title} height={320} onClick={open} />;
}

function curve(name: string, color: string, [precision = [], low = [], high = []]: number[][]): LineSeriesOption[] {
  const line = (values: number[]) => ({
    type: "line" as const,
    symbol: "none",
    data: values.map((value, step) => [step / (values.length - 1), value]),
  });
  const outline = [...line(low).data, ...line(high).data.reverse()];
  const band: CustomSeriesOption = {
    type: "custom",
    silent: true,
    tooltip: { show: false },
    data: [[0, 0]],
    renderItem: (_, api) => ({
      type: "polygon",
      shape: { points: outline.map((point) => api.coord(point)) },
      style: { fill: color, opacity: 0.12 },
    }),
  };
  return [
    ...(low.length ? [band as LineSeriesOption] : []),
    { ...line(precision), name, color, lineStyle: { width: 1.75 } },
  ];
}

export function Curves({ comparison }: Props) {
  const [hidden, setHidden] = useState<number[]>([]);
  const models = comparison.models.map((model, index) => ({ ...model, colour: colourOfModel(index) }));
  const toggle = (id: number) =>
    setHidden(hidden.includes(id) ? hidden.filter((other) => other !== id) : [...hidden, id]);
  const banded = models.filter(({ id }) => !hidden.includes(id)).length <= MOST_BANDS;
  const axis = (name: string) => ({ ...SHARES, name, nameLocation: "middle" as const, nameGap: 26 });
  const { recall, precision } = words.metrics;
  const [across, up] = comparison.task === "parts" ? [words.parts.false_rejects, recall] : [recall, precision];
  const optionFor = (index: number): EChartsOption => ({
    grid: { top: 10, right: 12 },
    xAxis: axis(across.name),
    yAxis: axis(up.name),
    tooltip: { trigger: "axis", valueFormatter: (value) => points(Number(value)) },
    series: models.flatMap(({ id, name, colour, curves }) =>
      hidden.includes(id) ? [] : curve(name, colour, curves[index]?.slice(0, banded ? 3 : 1) ?? []),
    ),
  });
  return (
    <>
      <Group gap="xs">
        {models.map(({ id, name, colour }) => (
          <Chip key={id} size="xs" color={colour} checked={!hidden.includes(id)} onChange={() => toggle(id)}>
            {name}
          </Chip>
        ))}
      </Group>
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
        {withExamples(comparison).map(({ id, name, colour, index }) => (
          <div key={id}>
            <Text size="sm" fw={600} component="div">
              <ClassName name={name} colour={colour} />
            </Text>
            <Chart option={optionFor(index)} label={name} height={250} />
          </div>
        ))}
      </SimpleGrid>
    </>
  );
}
