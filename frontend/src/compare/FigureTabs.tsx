/** The tabs that show all models together. Their charts load after the tables, which matter more. */
import { Select, Text } from "@mantine/core";
import { lazy, Suspense, useState } from "react";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { bytes, duration } from "@/text/format";
import { FigureCell } from "./Figure";
import { ClassTable, ModelTable, type Row } from "./ModelTable";
import type { Comparison, Focus, Model } from "./state";

const Bars = lazy(async () => ({ default: (await import("./charts")).Bars }));
const Curves = lazy(async () => ({ default: (await import("./charts")).Curves }));
const Speed = lazy(async () => ({ default: (await import("./charts")).Speed }));

type Props = { comparison: Comparison };
const words = text.compare;
const entries = <Key extends string, Value>(table: Record<Key, Value>) => Object.entries(table) as [Key, Value][];

export function ClassesTab({ comparison }: Props) {
  const { name, hint } = words.metrics[comparison.metric];
  const base = comparison.models.length > 1 && comparison.models.find(({ id }) => id === comparison.baseline);
  return (
    <Panel title={words.byClass(name)} hint={`${hint}. ${words.reading(base ? base.name : "")}`}>
      <ClassTable comparison={comparison} />
      <Suspense>{comparison.classes.some(({ examples }) => examples) && <Bars comparison={comparison} />}</Suspense>
    </Panel>
  );
}

export function CurvesTab({ comparison }: Props) {
  return (
    <Panel {...(comparison.task === "parts" ? words.partCurves : words.curves)}>
      <Suspense>
        <Curves comparison={comparison} />
      </Suspense>
    </Panel>
  );
}

export function OverallTab({ comparison }: Props) {
  const { metrics, metric, models, task } = comparison;
  const means = metrics.map((name): Row => ({
    ...words.metrics[name],
    cell: (model) => (
      <FigureCell
        figure={model.figures[name]?.at(-1)}
        difference={name === metric ? model.differences.at(-1) : undefined}
        focus={{ model: model.id }}
      />
    ),
  }));
  const parts = entries(words.parts).map(([part, about]): Row => ({
    ...about,
    cell: (model) => (
      <FigureCell
        figure={model.parts[part]}
        difference={model.part_differences[part]}
        focus={{ model: model.id, part }}
        unit="%"
      />
    ),
  }));
  const cost = (name: keyof typeof words.costs, format: (value: number) => string): Row => ({
    ...words.costs[name],
    cell: (model) => (model[name] === null ? "–" : format(model[name])),
  });
  const costs = [
    cost("latency_ms", words.milliseconds),
    cost("images_per_second", (value) => value.toLocaleString(undefined, { maximumSignificantDigits: 3 })),
    cost("training_seconds", duration),
    cost("byte_count", bytes),
  ];
  const hardware = [...new Set(models.map((model) => model.hardware))].filter(Boolean);
  return (
    <>
      <Panel title={words.speed.title} hint={hardware.length ? words.speed.on(hardware) : words.speed.none}>
        <Suspense>{hardware.length > 0 && <Speed comparison={comparison} />}</Suspense>
      </Panel>
      <Panel title={words.allFigures}>
        <ModelTable comparison={comparison} rows={[...parts, ...means, ...costs]} />
      </Panel>
      {(task === "boxes" || task === "masks") && <Sizes key={comparison.classes.length} comparison={comparison} />}
    </>
  );
}

/** The kinds of AP that have no intervals, for all classes or for one. */
function Sizes({ comparison }: Props) {
  const { classes, metric } = comparison;
  const [chosen, setChosen] = useState(classes.length);
  const ap = metric === "ap" || metric === "ap75" ? metric : "ap50";
  const row = (about: { name: string; hint: string }, kind: string, size?: Focus["size"]): Row => ({
    ...about,
    cell: (model) => (
      <FigureCell
        figure={{ value: model.other_ap[kind]?.[chosen] ?? null }}
        focus={{ model: model.id, involving: classes[chosen]?.id, size }}
      />
    ),
  });
  const rows = entries(words.sizes).map(([size, about]) => row(about, `${ap}_${size}`, size));
  const boxes = comparison.task === "masks" ? entries(words.boxAp).map(([kind, about]) => row(about, kind)) : [];
  const choice = (
    <Select
      aria-label={words.thresholds.scope}
      allowDeselect={false}
      data={[...classes, { name: words.allClasses }].map(({ name }, index) => ({ value: String(index), label: name }))}
      value={String(chosen)}
      onChange={(value) => setChosen(Number(value))}
    />
  );
  return (
    <Panel title={words.bySize(words.metrics[ap].name)} actions={choice}>
      <ModelTable comparison={comparison} rows={[...rows, row(words.voc, "voc"), ...boxes]} />
    </Panel>
  );
}

export function SettingsTab({ comparison }: Props) {
  const shown = (value: unknown) => (value == null ? "–" : typeof value === "string" ? value : JSON.stringify(value));
  const rows = Object.keys(comparison.models[0]?.settings ?? {}).map((name) => ({
    name: name.replaceAll("_", " "),
    cell: (model: Model) => shown(model.settings[name]),
  }));
  return (
    <Panel title={words.settings.title}>
      {rows.length ? (
        <ModelTable comparison={comparison} rows={rows} />
      ) : (
        <Text size="sm" c="dimmed">
          {comparison.models.length > 1 ? words.settings.same : words.settings.alone}
        </Text>
      )}
    </Panel>
  );
}
