import { MultiSelect, Select } from "@mantine/core";
import { api } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { text } from "@/text";

/** Only images that this classifier takes for one of these classes are searched. */
export type Gate = { model?: number; classes?: string[] };

export function SpotClassifier({ gate, onChange }: { gate: Gate; onChange: (gate: Gate) => void }) {
  const words = text.augment.spots.classifier;
  const classes = useClasses();
  const params = { path: { id: useProject().id }, query: { limit: 1000 } };
  const models = api.useSuspenseQuery("get", "/api/projects/{id}/models/", { params }).data.results;
  const classifiers = models.filter(({ task, runnable }) => task === "classification" && runnable);
  return (
    <>
      <Select
        label={words.model}
        description={words.hint}
        inputWrapperOrder={["label", "input", "description"]}
        placeholder={classifiers.length ? words.everyImage : words.none}
        disabled={!classifiers.length && !gate.model}
        clearable
        data={classifiers.map(({ id, label }) => ({ value: String(id), label }))}
        value={gate.model ? String(gate.model) : null}
        onChange={(id) => onChange({ model: Number(id) || undefined })}
      />
      {gate.model && (
        <MultiSelect
          label={words.classes}
          placeholder={gate.classes?.length ? undefined : words.chooseClasses}
          data={classes.map(({ name }) => name)}
          value={gate.classes ?? []}
          onChange={(names) => onChange({ classes: names })}
        />
      )}
    </>
  );
}
