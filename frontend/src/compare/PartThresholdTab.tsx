import { Alert, Button, Group, NumberInput, Select, Table, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ClassName } from "@/components/ClassName";
import { TextLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { SubjectChoice } from "./Choices";
import { FigureCell } from "./Figure";
import { subjectOf, useCompareState, type Comparison, type Model } from "./state";
import { OnVal, PartRates, Saving, ThresholdSlider, useSolver, useTrial } from "./trial";

const [words, common] = [text.compare.partThreshold, text.compare.thresholds];
const NO_CLASS = 0;

/** An anomaly model has one threshold, which trades escapes for false rejects. */
export function PartThresholdTab({ comparison }: { comparison: Comparison }) {
  const { state, linkTo } = useCompareState();
  const model = subjectOf(comparison, state);
  const tunable = model.task === "anomaly";
  const alone = { models: [model.id], version: comparison.version, baseline: undefined, metric: undefined };
  return (
    <Panel title={words.title} hint={tunable && words.hint} actions={<SubjectChoice comparison={comparison} />}>
      {tunable ? (
        <Tuning key={model.id} comparison={comparison} model={model} />
      ) : (
        <Text size="sm">
          {words.byClass(model.name)} <TextLink {...linkTo(alone)}>{words.openAlone}</TextLink>
        </Text>
      )}
    </Panel>
  );
}

function Tuning({ comparison, model }: { comparison: Comparison; model: Model }) {
  const trial = useTrial(comparison, model);
  return (
    <>
      <OnVal trial={trial}>
        <GoalForm model={model} onSolved={(threshold) => trial.keep([threshold])} />
      </OnVal>
      <ThresholdSlider trial={trial} index={0} name={words.title} />
      <Table maw={720} layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Td colSpan={2} />
            {trial.effects.map(({ split }) => (
              <Table.Th key={split} colSpan={2} ta="right">
                {text.app.splits[split]}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          <PartRates trial={trial} />
          {comparison.classes.map(({ id, name, colour }, index) => (
            <Table.Tr key={id}>
              <Table.Th scope="row" fw="inherit" colSpan={2}>
                <ClassName name={name} colour={colour} />
                <Text size="xs" c="dimmed">
                  {text.compare.metrics.recall.name}
                </Text>
              </Table.Th>
              {trial.effects.map((effect) => (
                <FigureCell
                  key={effect.split}
                  figure={effect.figures.recall?.[index]}
                  focus={{ ...trial.focusIn(effect), involving: id }}
                  unit="%"
                  colSpan={2}
                />
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Saving trial={trial} model={model} ids={[NO_CLASS]} />
    </>
  );
}

function GoalForm({ model, onSolved }: { model: Model; onSolved: (threshold: number) => void }) {
  const solveOnVal = useSolver(model);
  const [goal, setGoal] = useState<keyof typeof words.goals>("specificity");
  const [share, setShare] = useState<number | string>(5);
  const solve = useMutation({
    meta: { quiet: true },
    async mutationFn() {
      const [threshold] = (await solveOnVal(goal, Number(share))).thresholds;
      if (threshold == null) return words.lacking(goal === "specificity");
      onSolved(threshold);
      return "";
    },
  });
  return (
    <>
      <Group gap="xs">
        <Select
          aria-label={common.goal}
          allowDeselect={false}
          data={Object.entries(words.goals).map(([value, label]) => ({ value, label }))}
          value={goal}
          onChange={(value) => setGoal(value as typeof goal)}
          w={250}
        />
        {goal !== "f1" && (
          <NumberInput
            aria-label={common.share}
            value={share}
            onChange={setShare}
            min={0}
            max={100}
            suffix="%"
            w={90}
          />
        )}
        <Button
          variant="light"
          loading={solve.isPending}
          disabled={goal !== "f1" && share === ""}
          onClick={() => solve.mutate()}
        >
          {common.solve}
        </Button>
      </Group>
      {solve.data && (
        <Alert color="yellow" py="xs">
          {solve.data}
        </Alert>
      )}
    </>
  );
}
