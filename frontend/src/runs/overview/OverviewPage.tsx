import { Group, SimpleGrid, Stepper, Text } from "@mantine/core";
import { lazy, Suspense } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject, type Action } from "@/app/session";
import { ButtonLink, TextLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { GeneratedBadge } from "@/projects/GeneratedBadge";
import { text } from "@/text";
import { moment } from "@/text/format";
import { basis, ClassFigures } from "../Figures";
import { ModelLink, PredictionsButton } from "../links";
import { Labelling } from "./Labelling";

const Trend = lazy(() => import("./Trend"));

const words = text.runs.overview;
const STEPS = {
  import: { place: 0, to: "/projects/$projectId/import", needs: "manage_data" },
  label: { place: 1, to: "/projects/$projectId/images", needs: "label" },
  train: { place: 2, to: "/projects/$projectId/train", needs: "train" },
  wait: { place: 2, to: "/projects/$projectId/runs", needs: "view_results" },
  promote: { place: 3, to: "/projects/$projectId/models", needs: "view_results" },
} as const satisfies Record<string, { place: number; to: string; needs: Action }>;

function NextStep({ step }: { step: keyof typeof STEPS }) {
  const { params, can } = useProject();
  const { place, to, needs } = STEPS[step];
  const { title, hint, action } = words.steps[step];
  const button = can(needs) && (
    <ButtonLink to={to} params={params}>
      {action}
    </ButtonLink>
  );
  return (
    <Panel title={words.next(title)} hint={hint} actions={button}>
      <Stepper active={place} size="sm" iconSize={30}>
        {words.places.map((label) => (
          <Stepper.Step key={label} label={label} />
        ))}
      </Stepper>
    </Panel>
  );
}

function Production({ id, label, since, figures }: Schemas["ProductionModel"]) {
  const hint = (
    <>
      <ModelLink id={id} label={label} />
      {words.since(moment(since))} {figures ? basis(figures) : text.runs.model.notEvaluated}
    </>
  );
  const button = figures && <PredictionsButton model={id} figures={figures} variant="default" />;
  return (
    <Panel title={text.runs.models.inProduction} hint={hint} actions={button}>
      {figures && <ClassFigures model={id} figures={figures} />}
    </Panel>
  );
}

export default function OverviewPage() {
  const project = useProject();
  const { params } = project;
  const { data } = api.useSuspenseQuery("get", "/api/projects/{id}/overview/", at(project.id), {
    refetchInterval: ({ state }) => (state.data?.active_runs ? 5000 : 60_000),
  });
  const { production, labelling } = data;
  return (
    <Page title={project.name} hint={project.description} actions={project.generated && <GeneratedBadge />}>
      {data.next_step && <NextStep step={data.next_step} />}
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        <Panel title={words.labelling} hint={labelling.submitted > 0 && words.submitted(labelling.submitted)}>
          <Labelling {...labelling} />
        </Panel>
        <Panel title={text.runs.models.title}>
          <Group gap="xl" fz="sm">
            <TextLink to="/projects/$projectId/models" params={params}>
              {words.candidates(data.candidates)}
            </TextLink>
            <TextLink to="/projects/$projectId/runs" params={params}>
              {words.activeRuns(data.active_runs)}
            </TextLink>
            {!production && (
              <Text inherit c="dimmed">
                {text.runs.promotion.none}
              </Text>
            )}
          </Group>
        </Panel>
      </SimpleGrid>
      {production && <Production {...production} />}
      <Suspense>{production?.figures && <Trend trend={data.trend} latest={production.figures} />}</Suspense>
    </Page>
  );
}
