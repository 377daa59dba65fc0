/** Thresholds on trial: what the tab for classes and the one for an anomaly model share. */
import { Button, Group, Slider, Table, Text } from "@mantine/core";
import { useThrottledValue } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { keepPreviousData } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api, at, client, dataOf, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { FigureCell } from "./Figure";
import { PART_RATES, selectionOf, useCompareState, type Comparison, type Focus, type Model } from "./state";
import { EvaluateButton } from "./Verdict";

type Trial = ReturnType<typeof useTrial>;
type Goal = keyof typeof words.goals | keyof typeof text.compare.partThreshold.goals;

const words = text.compare.thresholds;

export function useTrial(comparison: Comparison, model: Model) {
  const { state, change, projectId } = useCompareState();
  const [dragged, drag] = useState<number[]>();
  const kept = state.thresholds?.length === model.thresholds.length ? state.thresholds : undefined;
  const thresholds = dragged ?? kept ?? model.thresholds;
  const query = { ...selectionOf(state), model: model.id, thresholds: useThrottledValue(thresholds, 120) };
  const { data, error } = api.useQuery(
    "get",
    "/api/projects/{id}/comparison/thresholds/",
    { params: { path: { id: projectId }, query } },
    { placeholderData: keepPreviousData },
  );
  const keep = (next?: number[]) => {
    change({ thresholds: next }, true);
    drag(undefined);
  };
  const focusIn = ({ split }: Schemas["ThresholdEffect"]): Focus => ({
    ...{ model: model.id, thresholds },
    ...(split !== comparison.split && { split, models: [model.id], version: comparison.version }),
  });
  return { thresholds, drag, keep, focusIn, error, val: data?.val, effects: data?.effects ?? [] };
}

/** A function from a goal, and the percentage by which it may be missed, to the thresholds that meet it on val. */
export function useSolver(model: Model) {
  const { state, projectId } = useCompareState();
  return (goal: Goal, share: number) => {
    const query = { ...selectionOf(state), model: model.id, goal, at_least: goal === "f1" ? 0 : 1 - share / 100 };
    const params = { path: { id: projectId }, query };
    return dataOf(client.GET("/api/projects/{id}/comparison/solution/", { params }));
  };
}

/** Its children, if there is a val split to choose by. */
export function OnVal({ trial: { val, error }, children }: { trial: Trial; children: ReactNode }) {
  return (
    <>
      {val === "ready" ? children : val && <Text size="sm">{words.val[val]}</Text>}
      {val === "unevaluated" && <EvaluateButton />}
      <Refusal error={error} />
    </>
  );
}

export function ThresholdSlider({ trial, index, name }: { trial: Trial; index: number; name: string }) {
  const { thresholds, drag, keep } = trial;
  return (
    <Group wrap="nowrap">
      <Slider
        {...{ min: 0, max: 1, step: 0.005, label: null, size: "sm", flex: 1, thumbLabel: name }}
        value={thresholds[index]}
        onChange={(value) => drag(thresholds.with(index, value))}
        onChangeEnd={(value) => keep(thresholds.with(index, value))}
      />
      <Text size="sm" w={44} ta="right">
        {thresholds[index]?.toFixed(3)}
      </Text>
    </Group>
  );
}

/** Rows of a table, with two columns for the name and two for each split. */
export function PartRates({ trial: { effects, focusIn } }: { trial: Trial }) {
  return PART_RATES.map((part) => (
    <Table.Tr key={part}>
      <Table.Th scope="row" fw="inherit" colSpan={2}>
        {text.compare.parts[part].name}
        <Text size="xs" c="dimmed">
          {text.compare.parts[part].hint}
        </Text>
      </Table.Th>
      {effects.map((effect) => (
        <FigureCell
          key={effect.split}
          figure={effect.parts[part]}
          focus={{ ...focusIn(effect), part }}
          unit="%"
          colSpan={2}
        />
      ))}
    </Table.Tr>
  ));
}

/** `ids` are those of the thresholds' classes. */
export function Saving({ trial: { thresholds, keep }, model, ids }: { trial: Trial; model: Model; ids: number[] }) {
  const { can } = useProject();
  const save = api.useMutation("put", "/api/models/{id}/thresholds/", {
    onSuccess: () => notifications.show({ message: words.saved(model.name) }),
  });
  const changed = ids.flatMap((id, index) =>
    thresholds[index] === model.thresholds[index] ? [] : [[id, thresholds[index]]],
  );
  return (
    <Group justify="flex-end">
      {model.stage === "production" && changed.length > 0 && (
        <Text size="sm" c="orange">
          {words.inProduction}
        </Text>
      )}
      <Button variant="default" disabled={!changed.length} onClick={() => keep()}>
        {words.reset}
      </Button>
      {can("train") && (
        <Button
          disabled={!changed.length}
          loading={save.isPending}
          onClick={() => save.mutate({ ...at(model.id), body: { thresholds: Object.fromEntries(changed) } })}
        >
          {words.save}
        </Button>
      )}
    </Group>
  );
}
