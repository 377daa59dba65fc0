import { Autocomplete, SegmentedControl, Table, Text } from "@mantine/core";
import { IconChartLine } from "@tabler/icons-react";
import { getRouteApi } from "@tanstack/react-router";
import { useMemo } from "react";
import { api, type Schemas } from "@/api/client";
import { Chart } from "@/components/Chart";
import { EmptyState } from "@/components/EmptyState";
import { Form } from "@/components/Form";
import { TextLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { count, moment } from "@/text/format";
import { PARETO_BARS, paretoChart, yieldChart } from "./charts";
import { shownYield, totalOf, zone } from "./figures";
import { PERIODS } from "./searches";
import { StationFrame, useStation } from "./StationFrame";
import { Tally } from "./Tally";

const route = getRouteApi("/projects/$projectId/watch/$stationId/yield");
const words = text.watch.yield;
const COUNTS = ["passed", "failed", "errors"] as const;
const LOG = "/projects/$projectId/watch/$stationId/log";

function Lots({ lots, since }: { lots: Schemas["LotYield"][]; since?: string }) {
  const { params } = useStation();
  return (
    <Table.ScrollContainer minWidth={680} type="native">
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{text.watch.lot}</Table.Th>
            <Table.Th>{words.began}</Table.Th>
            {(["parts", ...COUNTS, "yield"] as const).map((name) => (
              <Table.Th key={name} ta="right">
                {text.watch.counts[name]}
              </Table.Th>
            ))}
            <Table.Td />
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {lots.map(({ lot, first, ...counts }) => (
            <Table.Tr key={lot}>
              <Table.Td style={{ overflowWrap: "anywhere" }}>
                {lot ? (
                  <TextLink from={route.id} search={(search) => ({ ...search, lot })}>
                    {lot}
                  </TextLink>
                ) : (
                  text.watch.noLot
                )}
              </Table.Td>
              <Table.Td>{moment(first)}</Table.Td>
              <Table.Td ta="right">{count(totalOf(counts))}</Table.Td>
              {COUNTS.map((name) => (
                <Table.Td key={name} ta="right" c={counts[name] ? undefined : "dimmed"}>
                  {count(counts[name])}
                </Table.Td>
              ))}
              <Table.Td ta="right" fw={600}>
                {shownYield(counts)}
              </Table.Td>
              <Table.Td ta="right">
                {lot && (
                  <TextLink to={LOG} params={params} search={{ lot, since }}>
                    {words.showParts}
                  </TextLink>
                )}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

export default function YieldPage() {
  const { days = 7, lot } = route.useSearch();
  const [navigate, station] = [route.useNavigate(), useStation()];
  const show = (change: { days?: number; lot?: string }) => navigate({ search: (old) => ({ ...old, ...change }) });
  const params = { path: { id: station.id }, query: { days, lot, zone } };
  const figures = api.useSuspenseQuery(
    "get",
    "/api/stations/{id}/yield/",
    { params },
    { refetchInterval: 30_000 },
  ).data;
  const [overTime, pareto] = useMemo(() => [yieldChart(figures), paretoChart(figures)], [figures]);
  const since = figures.points[0]?.start;
  const showDefect = ({ dataIndex }: { dataIndex: number }) => {
    const search = { class: figures.defects[dataIndex]?.name, lot, since };
    if (dataIndex < PARETO_BARS) void navigate({ to: LOG, params: station.params, search });
  };
  const choices = (
    <>
      <Form key={lot} onSubmit={(field) => show({ lot: field("lot") || undefined })}>
        <Autocomplete
          name="lot"
          aria-label={text.watch.lot}
          placeholder={words.allLots}
          defaultValue={lot}
          data={figures.lots.map((each) => each.lot).filter(Boolean)}
          onOptionSubmit={(lot) => show({ lot })}
          clearable
          onClear={() => show({ lot: undefined })}
        />
      </Form>
      <SegmentedControl
        data={PERIODS.map((period) => ({ value: String(period), label: words.period(period) }))}
        value={String(days)}
        onChange={(period) => show({ days: Number(period) })}
      />
    </>
  );
  return (
    <StationFrame tab="yield" actions={choices}>
      {totalOf(figures.total) ? (
        <>
          <Panel title={words.overTime} hint={words.overTimeHint(zone)}>
            <Tally counts={figures.total} />
            <Chart option={overTime} label={words.overTime} height={340} />
          </Panel>
          <Panel title={words.pareto} hint={words.paretoHint}>
            {figures.defects.length ? (
              <Chart
                option={pareto}
                label={figures.defects.map(({ name, parts }) => `${name} ${parts}`).join(", ")}
                onClick={showDefect}
              />
            ) : (
              <Text size="sm">{words.noDefects}</Text>
            )}
          </Panel>
          {figures.lots.some((each) => each.lot) && (
            <Panel title={words.byLot} hint={words.byLotHint}>
              <Lots lots={figures.lots} since={since} />
            </Panel>
          )}
        </>
      ) : (
        <EmptyState icon={IconChartLine} {...words.none} />
      )}
    </StationFrame>
  );
}
