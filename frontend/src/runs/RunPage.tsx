import { Alert, Button, List } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { JobStatus } from "@/jobs/JobStatus";
import { isActive } from "@/jobs/useJob";
import { text } from "@/text";
import { moment } from "@/text/format";
import { basis, ClassFigures } from "./Figures";
import { CompareButton, PredictionsButton, SweepLink, TrainButton } from "./links";
import { runRoute } from "./routes";
import { RunCurves } from "./RunCurves";
import { RunRecord } from "./RunRecord";

const words = text.runs.run;

/** The figures, and what to do next: compare with the production model, or else with the latest other one. */
function Outcome({ model }: { model: Schemas["ModelSummary"] }) {
  const { id, params } = useProject();
  const models = api.useQuery("get", "/api/projects/{id}/models/", at(id), { gcTime: 0 }).data?.results;
  const others = models?.filter((other) => other.id !== model.id && other.task === model.task) ?? [];
  const rival = others.find(({ stage }) => stage === "production") ?? others.find(({ stage }) => stage === "candidate");
  const actions = models && (
    <>
      <TrainButton variant="default" label={words.another} />
      <ButtonLink variant="default" to="/projects/$projectId/models/$modelId" params={{ ...params, modelId: model.id }}>
        {words.openModel}
      </ButtonLink>
      {rival ? (
        <CompareButton
          models={[rival.id, model.id]}
          version={Math.max(rival.version ?? 0, model.version ?? 0)}
          label={words.compareWith(rival.label)}
        />
      ) : (
        model.figures && <PredictionsButton model={model.id} figures={model.figures} />
      )}
    </>
  );
  return (
    <Panel title={words.result(model.label)} hint={model.figures && basis(model.figures)} actions={actions}>
      {model.figures && <ClassFigures model={model.id} figures={model.figures} />}
    </Panel>
  );
}

export default function RunPage() {
  const { runId } = runRoute.useParams();
  const navigate = runRoute.useNavigate();
  const { can } = useProject();
  const { data: run } = api.useSuspenseQuery("get", "/api/runs/{id}/", at(runId), {
    refetchInterval: ({ state }) => isActive(state.data?.job) && 1000,
  });
  const remove = api.useMutation("delete", "/api/runs/{id}/", {
    meta: { quiet: true },
    onSuccess: () => navigate({ to: "/projects/$projectId/runs", replace: true }),
  });
  const ended = !isActive(run.job);
  const hint = (
    <>
      {run.job.creator ?? text.jobs.byCommand} · {moment(run.job.created)} {run.sweep !== null && " · "}
      {run.sweep !== null && <SweepLink id={run.sweep} label={text.runs.sweep.title(run.sweep_name ?? "")} />}
    </>
  );
  const discard = ended && !run.model && can("train") && (
    <Button
      size="compact-sm"
      variant="subtle"
      color="red"
      onClick={() => confirm(words.confirmDelete) && remove.mutate(at(run.id))}
    >
      {words.delete}
    </Button>
  );
  return (
    <Page title={words.title(run.id, run.name)} hint={hint}>
      <Panel>
        <JobStatus job={run.job} actions={discard} />
      </Panel>
      {run.warnings.length > 0 && (
        <Alert color="yellow" icon={<IconAlertTriangle size={18} />}>
          <List size="sm" listStyleType="none" spacing={4} p={0}>
            {run.warnings.map((warning) => (
              <List.Item key={warning}>{warning}</List.Item>
            ))}
          </List>
        </Alert>
      )}
      {ended && run.model && <Outcome model={run.model} />}
      <RunCurves run={run} />
      <RunRecord run={run} />
    </Page>
  );
}
