import { Button, Group, SimpleGrid, Stack, Text, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconDownload } from "@tabler/icons-react";
import { api, at, type Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { moment } from "@/text/format";
import { Facts } from "../Facts";
import { basis, ClassFigures } from "../Figures";
import { CompareButton, PredictionsButton } from "../links";
import { modelRoute } from "../routes";
import { Origin } from "./Origin";
import { PromoteButton, RollBackButton } from "./Promote";
import { StageBadge } from "./StageBadge";

type Props = { model: Schemas["ModelDetail"] };

const words = text.runs.model;

function Notes({ model }: Props) {
  const [notes, setNotes] = useInputState(model.notes);
  const save = api.useMutation("patch", "/api/models/{id}/");
  const editable = useProject().can("train");
  if (!editable && !model.notes) return null;
  const button = notes.trim() !== model.notes && (
    <Button
      size="compact-sm"
      loading={save.isPending}
      onClick={() => save.mutate({ ...at(model.id), body: { notes } })}
    >
      {text.app.save}
    </Button>
  );
  return (
    <Panel title={words.notes} actions={button}>
      <Textarea
        aria-label={words.notes}
        placeholder={words.notesHint}
        autosize
        minRows={2}
        maxLength={10_000}
        readOnly={!editable}
        value={notes}
        onChange={setNotes}
      />
    </Panel>
  );
}

function Retirement({ model }: Props) {
  const navigate = modelRoute.useNavigate();
  const update = api.useMutation("patch", "/api/models/{id}/");
  const remove = api.useMutation("delete", "/api/models/{id}/", {
    meta: { quiet: true },
    onSuccess: () => navigate({ to: "/projects/$projectId/models", replace: true }),
  });
  const archived = model.stage !== "archived";
  return (
    <Panel title={words.retire} hint={model.uses.length ? words.inUse(model.uses.join(" ")) : words.retireHint}>
      <Group gap="xs">
        <Button
          variant="default"
          disabled={model.stage === "production"}
          onClick={() => update.mutate({ ...at(model.id), body: { archived } })}
        >
          {archived ? words.archive : words.restore}
        </Button>
        <Button
          color="red"
          variant="light"
          disabled={model.uses.length > 0}
          onClick={() => confirm(words.confirmDelete(model.label)) && remove.mutate(at(model.id))}
        >
          {words.delete}
        </Button>
      </Group>
    </Panel>
  );
}

export default function ModelPage() {
  const { params, can } = useProject();
  const { data: model } = api.useSuspenseQuery("get", "/api/models/{id}/", at(modelRoute.useParams().modelId));
  const { figures, runnable } = model;
  const classes = useClasses();
  const today = (own: string) => classes.find(({ id }) => id === model.class_ids[own])?.name ?? own;
  const hint = (
    <Group gap="xs" mt={4}>
      <StageBadge {...model} />
      <Text inherit>
        {model.creator ?? text.jobs.byCommand} · {moment(model.created)}
      </Text>
    </Group>
  );
  const recipe = model.run === null ? undefined : String(model.origin.recipe);
  const canTrainFurther = model.task !== "anomaly" && "backbone" in Object(model.origin.settings);
  const actions = (
    <>
      {runnable && can("export") && (
        <Button
          component="a"
          href={`/api/models/${model.id}/file/`}
          variant="default"
          leftSection={<IconDownload size={16} />}
        >
          {words.download}
        </Button>
      )}
      {runnable && can("train") && canTrainFurther && (
        <ButtonLink
          variant="default"
          to="/projects/$projectId/train"
          params={params}
          search={{ from: model.id, recipe, name: model.name }}
        >
          {words.trainFurther}
        </ButtonLink>
      )}
      {runnable && (
        <ButtonLink variant="default" to="/projects/$projectId/predict" params={params} search={{ model: model.id }}>
          {text.predict.tryIt}
        </ButtonLink>
      )}
      <PromoteButton model={model} />
      {model.stage === "production" && <RollBackButton />}
    </>
  );
  return (
    <Page title={model.label} hint={hint} actions={actions}>
      <Panel
        title={words.figures}
        hint={figures ? basis(figures) : words.notEvaluated}
        actions={
          figures ? (
            <PredictionsButton model={model.id} figures={figures} variant="default" />
          ) : (
            <CompareButton models={[model.id]} label={words.evaluate} variant="default" />
          )
        }
      >
        {figures && <ClassFigures model={model.id} figures={figures} />}
      </Panel>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        <Stack gap="lg">
          <Origin model={model} />
        </Stack>
        <Stack gap="lg">
          <Notes key={model.notes} model={model} />
          <Panel title={words.thresholds} hint={words.thresholdsHint}>
            <Facts rows={Object.entries(model.thresholds).map(([name, value]) => [today(name), value.toFixed(3)])} />
          </Panel>
          {can("train") && <Retirement model={model} />}
        </Stack>
      </SimpleGrid>
    </Page>
  );
}
