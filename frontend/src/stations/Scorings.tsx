import { Button, Checkbox, Group, Select, Stack } from "@mantine/core";
import { api, at, type Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { ButtonLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { ClassSelect } from "@/data/ClassSelect";
import { JobCard } from "@/jobs/JobCard";
import { isActive } from "@/jobs/useJob";
import { text } from "@/text";
import type { Station } from "./definition";
import { stationRoute } from "./routes";

const words = text.stations.score;

export function Scorings({ station }: { station: Station }) {
  const { can, params } = useProject();
  const { results } = api.useSuspenseQuery("get", "/api/stations/{id}/scores/", at(station.id), {
    refetchInterval: ({ state }) => !!state.data?.results.some(isActive) && 1000,
  }).data;
  return (
    <>
      <Panel title={words.title} hint={words.hint}>
        {can("manage_stations") && <Start station={station} />}
      </Panel>
      {results.map(({ score, revision, ...job }) => (
        <JobCard
          key={job.id}
          job={job}
          title={
            text.stations.revision(revision) +
            (score ? `: ${words.summary(score.parts, score.escapes, score.false_rejects)}` : "")
          }
          actions={
            score && (
              <ButtonLink
                to="/projects/$projectId/stations/scores/$jobId"
                params={{ ...params, jobId: job.id }}
                size="compact-sm"
                variant="subtle"
              >
                {words.open}
              </ButtonLink>
            )
          }
        />
      ))}
    </>
  );
}

function Start({ station }: { station: Station }) {
  const { params } = useProject();
  const navigate = stationRoute.useNavigate();
  const harmless = useClasses().filter(({ defect }) => !defect);
  const start = api.useMutation("post", "/api/stations/{id}/scores/", {
    meta: { ownError: true },
    onSuccess: ({ id }) =>
      void navigate({ to: "/projects/$projectId/stations/scores/$jobId", params: { ...params, jobId: id } }),
  });
  function submit(field: (name: string) => string) {
    const body = { split: field("split") || null, seen: !!field("seen"), good_tag: field("tag") || null };
    start.mutate({ ...at(station.id), body: body as Schemas["ScoringOptions"] });
  }
  return (
    <Form onSubmit={submit}>
      <Stack align="flex-start">
        <Group align="flex-end">
          <Select
            {...{ name: "split", label: words.split, placeholder: words.anySplit, clearable: true }}
            data={Object.entries(text.app.splits).map(([value, label]) => ({ value, label }))}
          />
          {harmless.length > 0 && (
            <ClassSelect name="tag" classes={harmless} label={words.goodTag} placeholder={words.noTag} clearable />
          )}
        </Group>
        <Checkbox name="seen" label={words.seen} description={words.seenHint} />
        <Refusal error={start.error} />
        <Button type="submit" loading={start.isPending}>
          {words.start}
        </Button>
      </Stack>
    </Form>
  );
}
