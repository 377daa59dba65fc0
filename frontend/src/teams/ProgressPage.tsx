import { Box, Group, Progress, SegmentedControl, Select, Table, Text } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import { getRouteApi } from "@tanstack/react-router";
import type { EChartsOption } from "echarts";
import { useMemo } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Chart } from "@/components/Chart";
import { EmptyState } from "@/components/EmptyState";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";
import { MEASURES, PERIODS, type Measure } from "./progressSearch";
import { STAGE_COLOURS } from "./stages";

type Row = Schemas["PersonDay"];

const route = getRouteApi("/projects/$projectId/progress");
const words = text.teams.progress;
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const DAY = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" });
const dayName = (day: string) => DAY.format(new Date(day));

function Stages() {
  const { stages } = api.useSuspenseQuery("get", "/api/projects/{id}/assignments/", at(useProject().id)).data;
  const names = (Object.keys(STAGE_COLOURS) as (keyof typeof stages)[]).filter((name) => stages[name]);
  const total = names.reduce((sum, name) => sum + stages[name], 0);
  if (!total) return null;
  return (
    <Panel title={words.allImages(total)}>
      <Progress.Root size={14} aria-hidden>
        {names.map((name) => (
          <Progress.Section key={name} value={(100 * stages[name]) / total} color={STAGE_COLOURS[name]} />
        ))}
      </Progress.Root>
      <Group gap="lg">
        {names.map((name) => (
          <Group key={name} gap={6}>
            <Box w={10} h={10} bdrs="xl" bg={STAGE_COLOURS[name]} />
            <Text size="sm">
              {words.stages[name]} <b>{count(stages[name])}</b>
            </Text>
          </Group>
        ))}
      </Group>
    </Panel>
  );
}

function Counts({ rows, days }: { rows: Row[]; days?: boolean }) {
  return (
    <Table.ScrollContainer minWidth={720} type="native">
      <Table layout="fixed" tabularNums>
        <Table.Thead>
          <Table.Tr>
            {days && <Table.Th w="14%">{words.day}</Table.Th>}
            <Table.Th w={days ? "16%" : "30%"}>{text.teams.person}</Table.Th>
            {MEASURES.map((measure) => (
              <Table.Th key={measure} ta="right" title={words.counts[measure][1]}>
                {words.counts[measure][0]}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, i) => (
            <Table.Tr key={`${row.day} ${row.user}`}>
              {days && <Table.Td>{rows[i - 1]?.day !== row.day && dayName(row.day)}</Table.Td>}
              <Table.Td style={{ overflowWrap: "anywhere" }}>{row.name}</Table.Td>
              {MEASURES.map((measure) => (
                <Table.Td key={measure} ta="right" c={row[measure] ? undefined : "dimmed"}>
                  {count(row[measure])}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

function totalsOf(rows: readonly Row[]) {
  const totals = new Map<string, Row>();
  for (const row of rows) {
    const sums = MEASURES.map((measure) => [measure, row[measure] + (totals.get(row.name)?.[measure] ?? 0)]);
    totals.set(row.name, { ...row, ...Object.fromEntries(sums) });
  }
  return [...totals.values()].sort((a, b) => a.name.localeCompare(b.name));
}

function chartOf({ days, rows }: Schemas["TeamProgress"], measure: Measure): EChartsOption {
  return {
    legend: {},
    tooltip: { trigger: "axis" },
    xAxis: { type: "category", data: days.map(dayName) },
    yAxis: { type: "value", minInterval: 1 },
    series: totalsOf(rows).map(({ name }) => {
      const values = new Map(rows.filter((row) => row.name === name).map((row) => [row.day, row[measure]]));
      return { type: "bar", stack: "all", barMaxWidth: 44, name, data: days.map((day) => values.get(day) ?? 0) };
    }),
  };
}

export default function ProgressPage() {
  const { days = 14, measure = "images" } = route.useSearch();
  const navigate = route.useNavigate();
  const show = (change: { days?: number; measure?: Measure }) =>
    navigate({ search: (search) => ({ ...search, ...change }), replace: true });
  const params = { path: { id: useProject().id }, query: { days, zone } };
  const progress = api.useSuspenseQuery("get", "/api/projects/{id}/progress/", { params }).data;
  const chart = useMemo(() => chartOf(progress, measure), [progress, measure]);
  const newestFirst = [...progress.rows].sort((a, b) => b.day.localeCompare(a.day) || a.name.localeCompare(b.name));
  const periods = (
    <SegmentedControl
      data={PERIODS.map((period) => ({ value: String(period), label: words.period(period) }))}
      value={String(days)}
      onChange={(period) => show({ days: Number(period) })}
    />
  );
  const measures = (
    <Select
      aria-label={words.measure}
      w={150}
      allowDeselect={false}
      data={MEASURES.map((value) => ({ value, label: words.counts[value][0] }))}
      value={measure}
      onChange={(value) => show({ measure: value as Measure })}
    />
  );
  return (
    <Page title={words.title} hint={words.hint(zone)} actions={periods}>
      <Stages />
      {progress.rows.length ? (
        <>
          <Panel title={words.chart} hint={words.counts[measure][1]} actions={measures}>
            <Chart option={chart} label={words.counts[measure][1]} height={240} />
          </Panel>
          <Panel title={words.byPerson}>
            <Counts rows={totalsOf(progress.rows)} />
          </Panel>
          <Panel title={words.byDay}>
            <Counts rows={newestFirst} days />
          </Panel>
        </>
      ) : (
        <EmptyState icon={IconChartBar} {...words.none} />
      )}
    </Page>
  );
}
