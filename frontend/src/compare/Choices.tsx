import { Group, MultiSelect, Select } from "@mantine/core";
import { api, at, type Schemas } from "@/api/client";
import { text } from "@/text";
import { subjectOf, useCompareState, type Comparison, type CompareState, type Metric } from "./state";

const MOST_MODELS = 20;

/** What belongs to one choice of models and images, and means nothing in another. */
const AFRESH = { thresholds: undefined, focus: undefined };

export function Choices({ models, comparison }: { models: Schemas["ModelSummary"][]; comparison?: Comparison }) {
  const words = text.compare.choices;
  const { state, change, projectId } = useCompareState();
  const versions = api.useQuery("get", "/api/projects/{id}/versions/", at(projectId)).data?.results ?? [];
  const chosen = state.models ?? [];
  const picked = models.filter(({ id }) => chosen.includes(id));
  const option = ({ id, label }: Schemas["ModelSummary"]) => ({ value: String(id), label });
  const choose = (ids: number[]) => {
    const baseline = ids.find((id) => id === state.baseline);
    change({ models: ids, baseline, metric: undefined, ...AFRESH });
  };
  const select = { allowDeselect: false, comboboxProps: { width: "max-content", position: "bottom-end" } } as const;
  return (
    <Group align="flex-start" gap="sm">
      <MultiSelect
        label={words.models}
        data={models.filter(({ id, stage }) => stage !== "archived" || chosen.includes(id)).map(option)}
        value={chosen.map(String)}
        onChange={(values) => choose(values.map(Number))}
        maxValues={MOST_MODELS}
        searchable
        flex={chosen.length > 4 ? "1 1 100%" : "1 1 320px"}
      />
      {chosen.length > 1 && (
        <Select
          {...select}
          label={words.baseline}
          data={picked.map(option)}
          value={String(state.baseline ?? chosen[0])}
          onChange={(value) => change({ baseline: Number(value) })}
          w={chosen.length > 4 ? 320 : 220}
        />
      )}
      <Select
        {...select}
        label={words.metric}
        data={comparison?.metrics.map((value) => ({ value, label: text.compare.metrics[value].name }))}
        value={comparison?.metric ?? null}
        onChange={(value) => change({ metric: value as Metric })}
        w={120}
      />
      <Select
        {...select}
        label={words.version}
        data={versions.map(({ number }) => String(number))}
        value={String(state.version ?? comparison?.version)}
        onChange={(value) => change({ version: Number(value), ...AFRESH })}
        w={80}
      />
      <Select
        {...select}
        label={words.split}
        data={Object.entries(text.app.splits).map(([value, label]) => ({ value, label }))}
        value={state.split ?? comparison?.split ?? null}
        onChange={(value) => change({ split: value as CompareState["split"], ...AFRESH })}
        w={90}
      />
    </Group>
  );
}

/** For the tabs that show one model at a time. */
export function SubjectChoice({ comparison }: { comparison: Comparison }) {
  const { state, change } = useCompareState();
  if (comparison.models.length < 2) return null;
  return (
    <Select
      aria-label={text.compare.choices.model}
      w={300}
      allowDeselect={false}
      data={comparison.models.map(({ id, name }) => ({ value: String(id), label: name }))}
      value={String(subjectOf(comparison, state).id)}
      onChange={(value) => change({ model: Number(value), thresholds: undefined })}
    />
  );
}
