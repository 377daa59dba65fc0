import { useNavigate } from "@tanstack/react-router";
import type { EChartsOption } from "echarts";
import type { Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { Chart } from "@/components/Chart";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { metricName, points, type Figures } from "../Figures";

type Point = Schemas["TrendPoint"];

export default function Trend({ trend, latest }: { trend: Point[]; latest: Figures }) {
  const words = text.runs.overview.trend;
  const classes = useClasses();
  const { params } = useProject();
  const navigate = useNavigate();
  // A classifier's F1 and a detector's AP do not belong on one line.
  const shown = trend.filter(({ figures }) => figures.metric === latest.metric);
  const line = (name: string, value: (figures: Figures) => number | null | undefined) => ({
    type: "line" as const,
    name,
    symbolSize: 8,
    data: shown.map(({ figures }) => value(figures) ?? null),
  });
  const option: EChartsOption = {
    legend: {},
    tooltip: { trigger: "axis", valueFormatter: (value) => points(value as number | null) },
    xAxis: {
      type: "category",
      data: shown.map(({ label, figures }) => `${label}\n${text.runs.version(figures.version)}`),
    },
    yAxis: { min: 0, max: 1, axisLabel: { formatter: (value: number) => String(Math.round(100 * value)) } },
    series: [
      { ...line(text.runs.figures.mean, ({ mean }) => mean.value), color: "#868e96", lineStyle: { width: 4 } },
      ...classes.map(({ id, name, colour }) => ({
        ...line(name, (figures) => figures.classes[id]?.value),
        color: colour,
        lineStyle: { width: 1.5 },
      })),
    ],
  };
  function open(index: number) {
    const { model, figures } = shown[index] as Point;
    const models = [...new Set([shown[index - 1]?.model ?? model, model])];
    void navigate({ to: "/projects/$projectId/compare", params, search: { models, version: figures.version } });
  }
  return (
    <Panel title={words.title} hint={shown.length > 1 ? words.hint(metricName(latest)) : words.onePoint}>
      {shown.length > 1 && (
        <Chart option={option} label={words.title} height={320} onClick={({ dataIndex }) => open(dataIndex)} />
      )}
    </Panel>
  );
}
