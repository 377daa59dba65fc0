import { Alert, Button, Group, Stack, Tabs, Text } from "@mantine/core";
import { IconDownload, IconScale } from "@tabler/icons-react";
import { Navigate } from "@tanstack/react-router";
import { createQuerySerializer } from "openapi-fetch";
import { lazy, Suspense, type ComponentType } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { Choices } from "./Choices";
import { ErrorsTab } from "./ErrorsTab";
import { ClassesTab, CurvesTab, OverallTab, SettingsTab } from "./FigureTabs";
import { ImportPredictions } from "./ImportPredictions";
import { PartThresholdTab } from "./PartThresholdTab";
import { compareRoute } from "./routes";
import { selectionOf, StateContext, useCompareState, useComparison, type Comparison, type Tab } from "./state";
import { ThresholdsTab } from "./ThresholdsTab";
import { Verdict } from "./Verdict";

const Evidence = lazy(() => import("./Evidence"));
const SUGGESTED = 5;
const TABS: Record<Tab, ComponentType<{ comparison: Comparison }>> = {
  classes: ClassesTab,
  overall: OverallTab,
  curves: CurvesTab,
  errors: ErrorsTab,
  thresholds: ThresholdsTab,
  settings: SettingsTab,
};
const PART_TABS: Partial<typeof TABS> = { ...TABS, errors: undefined, thresholds: PartThresholdTab };

export default function ComparePage() {
  return (
    <StateContext value={compareRoute.useSearch()}>
      <Content />
    </StateContext>
  );
}

/** The production model as the baseline, and the latest others that do the same task. */
function suggested(models: Schemas["ModelSummary"][]) {
  const current = models.filter(({ stage }) => stage !== "archived");
  const kindOf = (task?: string) => (task === "segmentation" ? "detection" : task);
  const alike = current.filter(({ task }) => kindOf(task) === kindOf(current[0]?.task));
  const production = alike.filter(({ stage }) => stage === "production");
  const latest = alike.filter(({ stage }) => stage !== "production").slice(0, SUGGESTED - production.length);
  return [...production, ...latest.reverse()].map(({ id }) => id);
}

function Content() {
  const words = text.compare;
  const [project, { state, linkTo }] = [useProject(), useCompareState()];
  const { data, error, isPlaceholderData } = useComparison(state);
  const everything = { params: { path: { id: project.id }, query: { limit: 1000 } } };
  const models = api.useSuspenseQuery("get", "/api/projects/{id}/models/", everything).data.results;
  if (!state.models && models.length) return <Navigate {...linkTo({ models: suggested(models) })} replace />;

  const comparison = error || !state.models?.length ? undefined : data;
  const query = createQuerySerializer()({ ...selectionOf(state), metric: state.metric, baseline: state.baseline });
  const download = (kind: "csv" | "html") => (
    <Button
      component="a"
      href={`/api/projects/${project.id}/comparison/${kind}/?${query}`}
      variant="default"
      leftSection={<IconDownload size={16} />}
    >
      {words.downloads[kind]}
    </Button>
  );
  const actions = (
    <>
      {project.can("train") && <ImportPredictions />}
      {!!comparison?.models.length && download("csv")}
      {!!comparison?.models.length && download("html")}
    </>
  );
  return (
    <Page title={words.title} actions={actions}>
      {models.length ? (
        <Choices models={models} comparison={comparison} />
      ) : (
        <EmptyState icon={IconScale} {...words.none}>
          {project.can("train") && (
            <ButtonLink to="/projects/$projectId/train" params={project.params}>
              {words.train}
            </ButtonLink>
          )}
        </EmptyState>
      )}
      <Refusal error={error} />
      {state.models?.length === 0 && <EmptyState icon={IconScale} {...words.noneChosen} />}
      {!!state.models?.length && !comparison && !error && <Waiting />}
      {comparison && (
        <Stack gap="lg" opacity={isPlaceholderData ? 0.6 : 1} inert={isPlaceholderData}>
          <Panel>
            <Verdict comparison={comparison} />
          </Panel>
          {comparison.changed_labels > 0 && <ChangedLabels comparison={comparison} />}
          {comparison.models.length > 0 && <Figures comparison={comparison} />}
        </Stack>
      )}
    </Page>
  );
}

function Figures({ comparison }: { comparison: Comparison }) {
  const { state, change } = useCompareState();
  const tabs = comparison.task === "parts" ? PART_TABS : TABS;
  const tab = state.tab && tabs[state.tab] ? state.tab : "classes";
  const Shown = tabs[tab] ?? ClassesTab;
  return (
    <>
      <Tabs value={tab} onChange={(next) => change({ tab: next as Tab })}>
        <Tabs.List>
          {Object.entries(text.compare.tabs)
            .filter(([value]) => tabs[value as Tab])
            .map(([value, label]) => (
              <Tabs.Tab key={value} value={value}>
                {label}
              </Tabs.Tab>
            ))}
        </Tabs.List>
      </Tabs>
      <Shown comparison={comparison} />
      <Suspense>{state.focus && <Evidence comparison={comparison} focus={state.focus} />}</Suspense>
    </>
  );
}

/** A version never changes, so corrected labels count only in a new one. */
function ChangedLabels({ comparison: { changed_labels, version, split } }: { comparison: Comparison }) {
  const words = text.compare.changed;
  const [project, { state, change }] = [useProject(), useCompareState()];
  const evaluate = api.useMutation("post", "/api/projects/{id}/evaluations/", {
    onSuccess: (_, { body }) => change({ version: body.version ?? undefined, thresholds: undefined }),
  });
  const freeze = api.useMutation("post", "/api/projects/{id}/versions/", {
    onSuccess: ({ number }) =>
      evaluate.mutate({ ...at(project.id), body: { ...selectionOf(state), version: number, split } }),
  });
  return (
    <Alert color="yellow" py="xs">
      <Group justify="space-between">
        <Text size="sm">{words.hint(changed_labels, version)}</Text>
        {project.can("train") && (
          <Button
            size="compact-sm"
            variant="default"
            loading={freeze.isPending || evaluate.isPending}
            onClick={() => freeze.mutate({ ...at(project.id), body: {} })}
          >
            {words.action}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
