import { Button, SimpleGrid, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import type { EChartsOption } from "echarts";
import { useEffect, useMemo } from "react";
import { api, at, type Schemas } from "@/api/client";
import { Chart } from "@/components/Chart";
import { Panel } from "@/components/Page";
import { isActive } from "@/jobs/useJob";
import { text } from "@/text";

const words = text.runs.run.curves;
const isLoss = (name: string) => name.endsWith("loss");
const isScore = (name: string) => !isLoss(name) && name !== "rate";

function curves(points: Schemas["CurvePoint"][], wanted: (name: string) => boolean, factor = 1): EChartsOption {
  const names = [...new Set(points.flatMap(({ values }) => Object.keys(values)))].filter(wanted);
  return {
    legend: {},
    tooltip: { trigger: "axis", valueFormatter: (value) => Number(value).toPrecision(3) },
    xAxis: {
      name: words.epoch,
      nameLocation: "middle",
      nameGap: 26,
      max: points.at(-1)?.epoch,
      axisLabel: { showMaxLabel: false },
    },
    yAxis: { min: 0, max: factor > 1 ? factor : undefined },
    series: names.map((name) => {
      const data = points.flatMap(({ epoch, values }) =>
        name in values ? [[epoch, factor * (values[name] as number)]] : [],
      );
      return { type: "line", name: words.series[name] ?? name, data, showSymbol: data.length < 40 };
    }),
  };
}

export function RunCurves({ run }: { run: Schemas["RunDetail"] }) {
  const active = isActive(run.job);
  const { data, refetch } = api.useQuery("get", "/api/runs/{id}/curves/", at(run.id), {
    refetchInterval: active && 1500,
    placeholderData: keepPreviousData,
  });
  useEffect(() => void refetch({ cancelRefetch: false }), [active, refetch]);
  const [loss, scores] = useMemo(
    () => [curves(data?.points ?? [], isLoss), curves(data?.points ?? [], isScore, 100)],
    [data],
  );
  if (!data?.points.length) return null;

  const chart = (option: EChartsOption, label: string) =>
    [option.series].flat().length ? (
      <Chart option={option} label={label} height={260} />
    ) : (
      <Text size="sm" c="dimmed" ta="center" py={100}>
        {active ? words.notYet : words.never}
      </Text>
    );
  const events = (
    <Button component="a" href={`/api/runs/${run.id}/tensorboard/`} size="compact-sm" variant="subtle">
      {words.tensorboard}
    </Button>
  );
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
      <Panel title={words.loss} actions={events}>
        {chart(loss, words.loss)}
      </Panel>
      <Panel title={words.scores}>{chart(scores, words.scores)}</Panel>
    </SimpleGrid>
  );
}
