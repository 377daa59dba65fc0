import { Badge, Grid, Group, Progress, Select, Stack, Text } from "@mantine/core";
import type { EChartsOption } from "echarts";
import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { Chart, SERIES_COLOURS } from "@/components/Chart";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { percent } from "@/text/format";

type Forecast = Schemas["AnchorForecast"];

const words = text.runs.train.anchors;
const MARKS = {
  fitted: { color: SERIES_COLOURS[0], symbol: "diamond", symbolSize: 9 },
  stock: { color: SERIES_COLOURS[1], symbol: "rect", symbolSize: 8 },
  given: { color: SERIES_COLOURS[2], symbol: "triangle", symbolSize: 10 },
};

function plot({ labels, sets }: Forecast): EChartsOption {
  const sides = [labels, ...sets.map(({ sizes }) => sizes)].flat(2).map(Math.log2);
  const [min, max] = [2 ** Math.floor(Math.min(...sides)), 2 ** Math.ceil(Math.max(...sides))];
  const axis = { type: "log", logBase: 2, min, max, splitNumber: 10, nameLocation: "middle" } as const;
  return {
    legend: { itemWidth: 11, itemHeight: 11, itemGap: 20 },
    tooltip: { formatter: (point) => words.point(point as never) },
    xAxis: { ...axis, name: words.width, nameGap: 26 },
    yAxis: { ...axis, name: words.height, nameGap: 40 },
    series: [
      { type: "scatter", name: words.labels, data: labels, symbolSize: 4, color: "#8c959f80", silent: true },
      ...sets.map(({ name, sizes }) => ({
        type: "scatter" as const,
        name: words.sets[name],
        data: sizes,
        ...MARKS[name],
      })),
    ],
  };
}

/** Label sizes against each set of anchors, and the share of labels that the set covers. */
export default function Anchors({ forecasts }: { forecasts: Forecast[] }) {
  const [run, setRun] = useState<string | null>(null);
  const shown = forecasts.find((one) => one.run === run) ?? forecasts[0];
  const option = useMemo(() => shown && plot(shown), [shown]);
  if (!shown || !option) return null;
  const choice = forecasts.length > 1 && (
    <Select
      aria-label={words.run}
      w={280}
      allowDeselect={false}
      data={[...new Set(forecasts.map((one) => one.run))]}
      value={shown.run}
      onChange={setRun}
    />
  );
  return (
    <Panel title={words.title} hint={words.hint(shown.scale)} actions={choice}>
      <Grid align="center">
        <Grid.Col span={{ base: 12, md: 7 }}>
          <Chart option={option} label={words.title} height={360} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Stack>
            {shown.sets.map(({ name, covered }) => (
              <Stack key={name} gap={4}>
                <Group gap="xs">
                  <Text size="sm" fw={600}>
                    {words.sets[name]}
                  </Text>
                  {name === shown.used && <Badge size="sm">{words.used}</Badge>}
                  <Text size="sm" ml="auto">
                    {words.cover(percent(covered))}
                  </Text>
                </Group>
                <Progress value={100 * covered} color={MARKS[name].color} aria-label={words.sets[name]} />
              </Stack>
            ))}
            <Text size="sm" c="dimmed">
              {words.meaning(shown.iou)}
            </Text>
          </Stack>
        </Grid.Col>
      </Grid>
    </Panel>
  );
}
