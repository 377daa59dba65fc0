import { Button, Group, Paper, SegmentedControl, SimpleGrid, Stack, Text } from "@mantine/core";
import { IconPlayerPlay, IconTags } from "@tabler/icons-react";
import { lazy, Suspense } from "react";
import { api, at, messageOf } from "@/api/client";
import { useProject } from "@/app/session";
import { useDraft } from "@/augment/steps";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { SchemaFields } from "@/components/SchemaFields";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { PresetStationButton } from "../links";
import { fieldsOf, useCatalogue } from "../catalogue";
import { trainRoute } from "../routes";
import { Choices } from "./Choices";
import { Folds } from "./Folds";
import { useForecast } from "./forecast";
import { RunTimes } from "./RunTimes";
import { Sources } from "./Sources";
import { runCount, SweepFields } from "./SweepFields";

const Anchors = lazy(() => import("./Anchors"));

const words = text.runs.train;
const BUDGETS = ["minutes", "epochs"];

export default function TrainPage() {
  const project = useProject();
  const { recipes, presets } = useCatalogue();
  const { data: defaults } = api.useSuspenseQuery("get", "/api/projects/{id}/training-defaults/", at(project.id));
  const navigate = trainRoute.useNavigate();
  const [form, change] = useDraft(trainRoute.useSearch());
  const run = api.useMutation("post", "/api/projects/{id}/runs/", {
    meta: { ownError: true },
    onSuccess: ({ id }) => navigate({ to: "/projects/$projectId/runs/$runId", params: { runId: id } }),
  });
  const sweep = api.useMutation("post", "/api/projects/{id}/sweeps/", {
    meta: { ownError: true },
    onSuccess: ({ id }) => navigate({ to: "/projects/$projectId/runs/sweeps/$sweepId", params: { sweepId: id } }),
  });

  const preset = presets.find(({ name }) => name === form.preset);
  const mode = preset ? "preset" : form.vary ? "sweep" : "single";
  const recipe = recipes.find(({ name }) => name === (preset?.runs[0]?.recipe ?? form.recipe ?? defaults.recipe));
  const fields = fieldsOf(recipe);
  const canStart = !preset && !!recipe?.can_start_from_model;
  // What was typed for another recipe stays in the form, but is not sent.
  const ofPreset = [...BUDGETS, ...(preset?.runs[0]?.settings.schedule === "step" ? ["decay_epochs"] : [])];
  const applies = (key: string) => (preset ? ofPreset.includes(key) : key in fields);
  const vary = Object.fromEntries(
    Object.entries(form.vary ?? {}).filter(
      ([key, values]) => values.length && (key === "seed" || (!preset && (key === "recipe" || applies(key)))),
    ),
  );
  const schema = { properties: Object.fromEntries(Object.entries(fields).filter(([key]) => !(key in vary))) };
  const runs = (preset?.runs.length ?? 1) * runCount(vary);

  const body = {
    recipe: preset ? null : recipe?.name,
    settings: Object.fromEntries(Object.entries(form.settings ?? {}).filter(([key]) => applies(key))),
    name: form.name,
    version: form.version,
    approved_only: form.approved,
    start_from: canStart ? form.from : null,
  };
  const sweepBody = { ...body, preset: preset?.name, vary };
  const tooFew = !!defaults.refusal && !form.version;
  const { data: forecast, error: obstacle } = useForecast(sweepBody, !tooFew);

  function start() {
    if (mode === "single") run.mutate({ ...at(project.id), body });
    else sweep.mutate({ ...at(project.id), body: sweepBody });
  }

  if (tooFew) {
    return (
      <Page title={words.title}>
        <EmptyState icon={IconTags} title={words.tooFew} hint={defaults.refusal}>
          <ButtonLink to="/projects/$projectId/import" params={project.params}>
            {text.runs.overview.steps.import.action}
          </ButtonLink>
          <ButtonLink to="/projects/$projectId/images" params={project.params} variant="default">
            {text.runs.overview.steps.label.action}
          </ButtonLink>
        </EmptyState>
      </Page>
    );
  }
  const modes = (
    <SegmentedControl
      value={mode}
      data={Object.entries(words.modes).map(([value, label]) => ({ value, label }))}
      onChange={(next) =>
        change({
          preset: next === "preset" ? presets[0]?.name : undefined,
          vary: next === "sweep" ? { seed: ["0", "1", "2"] } : undefined,
        })
      }
    />
  );
  const started = mode === "single" ? run : sweep;
  return (
    <Page
      title={words.title}
      hint={words.hints[mode]}
      actions={
        <>
          <PresetStationButton template={preset?.station} />
          {modes}
        </>
      }
    >
      <Panel>
        {preset ? (
          <Choices
            label={words.preset}
            choices={presets}
            value={preset.name}
            onChange={(name) => change({ preset: name })}
          />
        ) : (
          <Choices
            label={words.recipe}
            choices={recipes}
            value={recipe?.name}
            suggested={defaults.recipe}
            onChange={(name) => change({ recipe: name })}
          />
        )}
        <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
          <Sources form={form} change={change} defaults={defaults} canStart={canStart}>
            <SchemaFields
              schema={schema}
              values={form.settings ?? {}}
              onChange={(settings) => change({ settings })}
              only={(field, key) => (preset ? applies(key) : !field.advanced)}
            />
          </Sources>
        </SimpleGrid>
      </Panel>
      {mode !== "single" && (
        <SweepFields
          fields={preset ? undefined : fields}
          vary={form.vary ?? {}}
          onChange={(next) => change({ vary: next })}
        />
      )}
      {!preset && (
        <Folds
          inherits={canStart && !!form.from}
          schema={schema}
          values={form.settings ?? {}}
          onChange={(settings) => change({ settings })}
        />
      )}
      {mode !== "single" && forecast && <RunTimes runs={forecast.runs} />}
      <Suspense>{!!forecast?.anchors.length && <Anchors forecasts={forecast.anchors} />}</Suspense>
      <Paper withBorder p="md" pos="sticky" bottom={0} style={{ zIndex: 5 }}>
        <Stack gap="xs">
          <Refusal error={started.error} />
          <Group justify="space-between">
            <Stack gap={0} flex={1}>
              <Text size="sm" fw={obstacle ? undefined : 600} c={obstacle ? "red" : undefined} mih="1lh" role="status">
                {forecast ? words.forecast.total(forecast) : !started.error && obstacle && messageOf(obstacle)}
              </Text>
              <Text size="sm" c={runs > defaults.most_sweep_runs ? "red" : "dimmed"}>
                {mode === "single" ? words.then : words.runsOf(runs, defaults.most_sweep_runs)}
              </Text>
            </Stack>
            <Button leftSection={<IconPlayerPlay size={16} />} loading={started.isPending} onClick={start}>
              {words.start[mode]}
            </Button>
          </Group>
        </Stack>
      </Paper>
    </Page>
  );
}
