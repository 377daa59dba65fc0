import { Alert, Button, Group, NumberInput, Select, Slider, Stack, Table, Text } from "@mantine/core";
import { useThrottledValue } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, at, client, dataOf, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ClassName } from "@/components/ClassName";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { percent } from "@/text/format";
import { SubjectChoice } from "./Choices";
import { FigureCell } from "./Figure";
import { selectionOf, subjectOf, useCompareState, type Comparison, type Focus, type Model } from "./state";
import { EvaluateButton } from "./Verdict";

const words = text.compare.thresholds;
const SHOWN = ["recall", "precision"] as const;
const RATES = ["escapes", "false_rejects"] as const;
type Goal = keyof typeof words.goals;

export function ThresholdsTab({ comparison }: { comparison: Comparison }) {
  const [project, { state, change }] = [useProject(), useCompareState()];
  const model = subjectOf(comparison, state);
  const [dragged, setDragged] = useState<number[]>();
  const kept = state.thresholds?.length === model.thresholds.length ? state.thresholds : undefined;
  const thresholds = dragged ?? kept ?? model.thresholds;
  const query = { ...selectionOf(state), model: model.id, thresholds: useThrottledValue(thresholds, 120) };
  const trial = api.useQuery(
    "get",
    "/api/projects/{id}/comparison/thresholds/",
    { params: { path: { id: project.id }, query } },
    { placeholderData: keepPreviousData },
  );
  const save = api.useMutation("put", "/api/models/{id}/thresholds/", {
    onSuccess: () => notifications.show({ message: words.saved(model.name) }),
  });
  const keep = (next?: number[]) => {
    change({ thresholds: next }, true);
    setDragged(undefined);
  };
  const changed = comparison.classes.flatMap(({ id }, index) =>
    thresholds[index] === model.thresholds[index] ? [] : [[id, thresholds[index]]],
  );
  const effects = trial.data?.effects ?? [];
  const focusIn = ({ split }: Schemas["ThresholdEffect"]): Focus => ({
    ...{ model: model.id, thresholds },
    ...(split !== comparison.split && { split, models: [model.id], version: comparison.version }),
  });

  return (
    <Panel
      title={words.title}
      hint={`${words.hint} ${comparison.task === "classification" ? words.classifier : ""}`}
      actions={<SubjectChoice comparison={comparison} />}
    >
      {trial.data?.val === "ready" && (
        <GoalForm key={model.id} {...{ comparison, model, thresholds }} onSolved={keep} />
      )}
      {trial.data && trial.data.val !== "ready" && <Text size="sm">{words.val[trial.data.val]}</Text>}
      {trial.data?.val === "unevaluated" && <EvaluateButton />}
      <Refusal error={trial.error} />
      <Table.ScrollContainer minWidth={760} type="native">
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Td w={170} />
              <Table.Th>{words.threshold}</Table.Th>
              {effects.flatMap(({ split }) =>
                SHOWN.map((metric) => (
                  <Table.Th key={split + metric} ta="right" w={125}>
                    {words.column(text.compare.metrics[metric].name, split)}
                  </Table.Th>
                )),
              )}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {comparison.classes.map(({ id, name, colour }, index) => (
              <Table.Tr key={id}>
                <Table.Th scope="row" fw="inherit" maw={200}>
                  <ClassName name={name} colour={colour} />
                </Table.Th>
                <Table.Td>
                  <Group wrap="nowrap">
                    <Slider
                      {...{ min: 0, max: 1, step: 0.005, label: null, size: "sm", flex: 1, thumbLabel: name }}
                      value={thresholds[index]}
                      onChange={(value) => setDragged(thresholds.with(index, value))}
                      onChangeEnd={(value) => keep(thresholds.with(index, value))}
                    />
                    <Text size="sm" w={44} ta="right">
                      {thresholds[index]?.toFixed(3)}
                    </Text>
                  </Group>
                </Table.Td>
                {effects.flatMap((effect) =>
                  SHOWN.map((metric) => (
                    <FigureCell
                      key={effect.split + metric}
                      figure={effect.figures[metric]?.[index]}
                      focus={{ ...focusIn(effect), [metric === "recall" ? "actual" : "predicted"]: id }}
                      unit="%"
                    />
                  )),
                )}
              </Table.Tr>
            ))}
            <Table.Tr>
              <Table.Th colSpan={2} pt="xl">
                {words.wholeParts}
              </Table.Th>
              {effects.map(({ split }) => (
                <Table.Th key={split} colSpan={2} ta="right" pt="xl">
                  {text.app.splits[split]}
                </Table.Th>
              ))}
            </Table.Tr>
            {RATES.map((part) => (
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
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
      <Group justify="flex-end">
        {model.stage === "production" && changed.length > 0 && (
          <Text size="sm" c="orange">
            {words.inProduction}
          </Text>
        )}
        <Button variant="default" disabled={!changed.length} onClick={() => keep()}>
          {words.reset}
        </Button>
        {project.can("train") && (
          <Button
            disabled={!changed.length}
            loading={save.isPending}
            onClick={() => save.mutate({ ...at(model.id), body: { thresholds: Object.fromEntries(changed) } })}
          >
            {words.save}
          </Button>
        )}
      </Group>
    </Panel>
  );
}

type GoalProps = { comparison: Comparison; model: Model; thresholds: number[]; onSolved: (next: number[]) => void };

function GoalForm({ comparison: { classes }, model, thresholds, onSolved }: GoalProps) {
  const { state, projectId } = useCompareState();
  const [goal, setGoal] = useState<Goal>("recall");
  const [share, setShare] = useState<number | string>(5);
  const [scope, setScope] = useState("all");
  const solve = useMutation({
    meta: { quiet: true },
    async mutationFn() {
      const query = {
        ...selectionOf(state),
        model: model.id,
        goal,
        at_least: goal === "f1" ? 0 : 1 - Number(share) / 100,
      };
      const params = { path: { id: projectId }, query };
      const solution = await dataOf(client.GET("/api/projects/{id}/comparison/solution/", { params }));
      const meant = (index: number) => scope === "all" || scope === String(index);
      onSolved(thresholds.map((old, index) => (meant(index) ? (solution.thresholds[index] ?? old) : old)));
      return classes.flatMap(({ name }, index) => {
        const best = solution.best[index];
        if (!meant(index) || solution.thresholds[index] !== null) return [];
        return best == null ? words.noExamples(name) : words.outOfReach[goal](name, percent(1 - best, 1));
      });
    },
  });
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Select
          aria-label={words.goal}
          allowDeselect={false}
          data={Object.entries(words.goals).map(([value, label]) => ({ value, label }))}
          value={goal}
          onChange={(value) => setGoal(value as Goal)}
          w={250}
        />
        {goal !== "f1" && (
          <NumberInput aria-label={words.share} value={share} onChange={setShare} min={0} max={100} suffix="%" w={90} />
        )}
        <Select
          aria-label={words.scope}
          allowDeselect={false}
          data={[
            { value: "all", label: words.everyClass },
            ...classes.map(({ name }, index) => ({ value: String(index), label: words.of(name) })),
          ]}
          value={scope}
          onChange={(value) => setScope(String(value))}
        />
        <Button
          variant="light"
          loading={solve.isPending}
          disabled={goal !== "f1" && share === ""}
          onClick={() => solve.mutate()}
        >
          {words.solve}
        </Button>
      </Group>
      {!!solve.data?.length && (
        <Alert color="yellow" py="xs" style={{ whiteSpace: "pre-line" }}>
          {solve.data.join("\n")}
        </Alert>
      )}
    </Stack>
  );
}
