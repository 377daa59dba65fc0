import { Paper, SimpleGrid, Text } from "@mantine/core";
import { Link, useNavigate } from "@tanstack/react-router";
import { api, at } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { Chart } from "@/components/Chart";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";
import { ClassSelect } from "../ClassSelect";
import { rangeLabel } from "../FilterBar";
import { KINDS, type ImageFilters } from "../filters";
import { NoImages } from "../NoImages";
import { statisticsRoute } from "../routes";
import { total } from "../total";
import { balanceChart, heatMap, histogram } from "./charts";
import { Duplicates } from "./Duplicates";

const words = text.data.statistics;
const STATES = ["defective", "good", "unlabelled"] as const;

export default function StatisticsPage() {
  const { id, params } = useProject();
  const statistics = api.useSuspenseQuery("get", "/api/projects/{id}/statistics/", at(id)).data;
  const known = useClasses();
  const only = statisticsRoute.useSearch().class;
  const navigate = useNavigate();
  const images = { to: "/projects/$projectId/images", params } as const;
  const show = (search: ImageFilters) => void navigate({ ...images, search });

  const classes = statistics.classes.flatMap((counts) => {
    const row = known.find(({ id }) => id === counts.id);
    return row ? [{ ...row, ...counts }] : [];
  });
  const shown = classes.filter(({ name }) => !only || name === only);
  const balance = [
    ...classes.map(({ name, images }) => ({ name, images, filters: { class: name } as ImageFilters })),
    { name: words.goodParts, images: statistics.good, filters: { state: "good" } as const },
  ];
  const { ranges } = statistics;
  const kinds = KINDS.filter((kind) => shown.some((row) => row.kinds[kind]));
  const histograms = [
    { about: words.sizes, key: "size", values: ranges.size, of: (row: (typeof shown)[0]) => row.sizes },
    { about: words.aspects, key: "aspect", values: ranges.aspect, of: (row: (typeof shown)[0]) => row.aspects },
    {
      about: words.kinds,
      key: "kind",
      values: kinds,
      of: (row: (typeof shown)[0]) => kinds.map((kind) => row.kinds[kind] ?? 0),
    },
  ];
  const all = total(STATES.map((state) => total(statistics[state])));
  if (!all) {
    return (
      <Page title={words.title}>
        <NoImages />
      </Page>
    );
  }
  return (
    <Page title={words.title} hint={words.hint}>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        {[undefined, ...STATES].map((state) => (
          <Paper
            key={state ?? "all"}
            {...{ withBorder: true, p: "md", className: "hover-card plain" }}
            renderRoot={(props) => <Link {...images} search={{ state }} {...props} />}
          >
            <Text size="sm" c="dimmed">
              {state ? text.data.states[state] : words.total}
            </Text>
            <Text fz={24} fw={600}>
              {count(state ? total(statistics[state]) : all)}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
      <Panel {...words.balance}>
        <Chart
          label={words.balance.title}
          height={80 + balance.length * (balance.length > 30 ? 15 : 30)}
          option={balanceChart(balance)}
          onClick={({ dataIndex, seriesId }) => show({ ...balance[dataIndex]?.filters, split: seriesId as "train" })}
        />
      </Panel>
      {classes.some((row) => total(row.sizes)) && (
        <>
          <ClassSelect
            {...{ classes: known, w: 240, clearable: true, placeholder: words.allClasses, value: only ?? null }}
            onChange={(name) =>
              navigate({ to: ".", search: { class: name ?? undefined }, replace: true, resetScroll: false })
            }
          />
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
            {histograms.map(({ about, key, values, of }) => (
              <Panel key={key} {...about}>
                <Chart
                  label={about.title}
                  option={histogram(
                    key === "kind" ? kinds.map((kind) => text.data.kinds[kind]) : values.map(rangeLabel),
                    shown.map((row) => ({ ...row, counts: of(row) })),
                  )}
                  onClick={({ dataIndex, seriesName }) => show({ class: seriesName, [key]: values[dataIndex] })}
                />
              </Panel>
            ))}
            <Panel {...words.positions}>
              <Chart
                label={words.positions.title}
                option={heatMap(
                  ranges.x,
                  ranges.y,
                  shown.map((row) => row.positions),
                )}
                onClick={({ value }) => {
                  const [x, y] = value as [number, number];
                  show({ class: only, x: ranges.x[x], y: ranges.y[y] });
                }}
              />
            </Panel>
          </SimpleGrid>
        </>
      )}
      <Duplicates />
    </Page>
  );
}
