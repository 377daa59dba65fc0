import { Checkbox, Group, NumberInput } from "@mantine/core";
import { useState } from "react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { Dialog } from "@/data/Dialog";
import { useRunnableModels } from "@/predict/useModels";
import { text } from "@/text";
import { JobPanel } from "./JobPanel";
import { ModelSelect } from "./ModelSelect";

const words = text.assist.check;

type Reason = keyof typeof words.reasons;
type Outcome = Parameters<typeof words.done>[0] & { left_out: Record<Reason, number> };

function done(outcome: Outcome) {
  const reasons = (Object.keys(words.reasons) as Reason[])
    .filter((reason) => outcome.left_out[reason])
    .map((reason) => words.reasons[reason](outcome.left_out[reason]));
  return `${words.done(outcome)} ${reasons.length ? words.leftOut(reasons) : ""}`;
}

export function LabelCheck() {
  return <JobPanel kind="label-check" words={{ ...words, done }} dialog={(close) => <Start onClose={close} />} />;
}

function Start({ onClose }: { onClose: () => void }) {
  const { id } = useProject();
  const models = useRunnableModels().filter(({ task }) => task !== "anomaly");
  const [model, setModel] = useState(0);
  const start = api.useMutation("post", "/api/projects/{id}/label-check/", {
    meta: { ownError: true },
    onSuccess: onClose,
  });
  function submit(field: (name: string) => string) {
    const given = (name: string) => Number(field(name)) || undefined;
    const source = model ? { model } : { folds: given("folds"), settings: { minutes: given("minutes") } };
    start.mutate({ ...at(id), body: { ...source, top: given("top"), include_test: !!field("test") } });
  }
  return (
    <Dialog title={words.start} action={text.assist.start} request={start} onClose={onClose} onSubmit={submit}>
      <ModelSelect
        models={models}
        none={words.folds}
        label={words.with}
        description={model ? words.modelHint : words.foldsHint}
        value={String(model)}
        onChange={(value) => setModel(Number(value))}
      />
      {!model && (
        <Group grow>
          <NumberInput name="folds" label={words.foldCount} defaultValue={3} min={2} max={10} allowDecimal={false} />
          <NumberInput name="minutes" label={words.minutes} defaultValue={2.5} min={0.01} step={0.5} />
        </Group>
      )}
      <NumberInput name="top" label={words.top} placeholder={words.tenth} min={1} allowDecimal={false} />
      <Checkbox name="test" label={words.test} description={words.testHint} />
    </Dialog>
  );
}
