import { Select } from "@mantine/core";
import { IconBox } from "@tabler/icons-react";
import { EmptyState } from "@/components/EmptyState";
import { Page } from "@/components/Page";
import { TrainButton } from "@/runs/links";
import { text } from "@/text";
import { Batches } from "./Batches";
import { predictRoute } from "./routes";
import { Trial } from "./Trial";
import { useRunnableModels } from "./useModels";

const words = text.predict;

export default function PredictPage() {
  const search = predictRoute.useSearch();
  const navigate = predictRoute.useNavigate();
  const models = useRunnableModels();
  const model =
    models.find(({ id }) => id === search.model) ?? models.find(({ stage }) => stage === "production") ?? models[0];
  const choice = model && (
    <Select
      aria-label={words.model}
      w={280}
      allowDeselect={false}
      data={models.map(({ id, label, stage }) => ({
        value: String(id),
        label: stage === "production" ? words.inProduction(label) : label,
      }))}
      value={String(model.id)}
      onChange={(id) => navigate({ search: { model: Number(id) }, replace: true })}
    />
  );
  return (
    <Page title={words.title} hint={words.hint} actions={choice}>
      {model ? (
        <>
          <Trial modelId={model.id} />
          <Batches model={model} />
        </>
      ) : (
        <EmptyState icon={IconBox} {...words.noModels}>
          <TrainButton />
        </EmptyState>
      )}
    </Page>
  );
}
