import { Alert, Button, Group, NumberInput, Select, Stack, Table } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ClassName } from "@/components/ClassName";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { percent } from "@/text/format";
import { SubjectChoice } from "./Choices";
import { FigureCell } from "./Figure";
import { subjectOf, useCompareState, type Comparison, type Model } from "./state";
import { OnVal, PartRates, Saving, ThresholdSlider, useSolver, useTrial } from "./trial";

const words = text.compare.thresholds;
const SHOWN = ["recall", "precision"] as const;
type Goal = keyof typeof words.goals;

export function ThresholdsTab({ comparison }: { comparison: Comparison }) {
  const model = subjectOf(comparison, useCompareState().state);
  const trial = useTrial(comparison, model);
  const { thresholds, effects, focusIn, keep } = trial;

  return (
    <Panel
      title={words.title}
      hint={`${words.hint} ${comparison.task === "classification" ? words.classifier : ""}`}
      actions={<SubjectChoice comparison={comparison} />}
    >
      <OnVal trial={trial}>
        <GoalForm key={model.id} {...{ comparison, model, thresholds }} onSolved={keep} />
      </OnVal>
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
                  <ThresholdSlider trial={trial} index={index} name={name} />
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
            <PartRates trial={trial} />
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
      <Saving trial={trial} model={model} ids={comparison.classes.map(({ id }) => id)} />
    </Panel>
  );
}

type GoalProps = { comparison: Comparison; model: Model; thresholds: number[]; onSolved: (next: number[]) => void };

function GoalForm({ comparison: { classes }, model, thresholds, onSolved }: GoalProps) {
  const solveOnVal = useSolver(model);
  const [goal, setGoal] = useState<Goal>("recall");
  const [share, setShare] = useState<number | string>(5);
  const [scope, setScope] = useState("all");
  const solve = useMutation({
    meta: { quiet: true },
    async mutationFn() {
      const solution = await solveOnVal(goal, Number(share));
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
