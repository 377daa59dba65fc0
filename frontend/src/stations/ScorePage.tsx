import { Alert, Box, Button, Divider, Group, Image, Paper, SimpleGrid, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { thumbnailUrl } from "@/components/Overlay";
import { Page, Panel } from "@/components/Page";
import { JobStatus } from "@/jobs/JobStatus";
import { useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { count, percent } from "@/text/format";
import { VerdictBadge } from "@/watch/Verdict";
import { scoreRoute } from "./routes";

type Result = Schemas["ScoringResult"];

const words = text.stations.score;
const STEP = 10;

const share = (value: number | null) => (value === null ? "–" : percent(value, 1));
const keysOf = <T extends object>(table: T) => Object.keys(table) as (keyof T & string)[];

export default function ScorePage() {
  const { jobId } = scoreRoute.useParams();
  const { data: first } = api.useSuspenseQuery("get", "/api/jobs/{id}/", at(jobId));
  const job = useJob(jobId) ?? first;
  const title = words.pageTitle(job.subject);
  if (job.state === "done") return <Outcome title={title} jobId={jobId} />;
  return (
    <Page title={title}>
      <Panel>
        <JobStatus job={job} />
      </Panel>
    </Page>
  );
}

function Outcome({ title, jobId }: { title: string; jobId: number }) {
  const { params } = useProject();
  const { data: result } = api.useSuspenseQuery("get", "/api/station-scores/{id}/", at(jobId));
  const { score, left_out } = result;
  const leftOut = keysOf(words.why).flatMap((why) => (left_out[why] ? [words.why[why](left_out[why])] : []));
  const back = (
    <ButtonLink
      to="/projects/$projectId/stations/$stationId"
      params={{ ...params, stationId: result.station }}
      search={{ tab: "score" }}
      variant="default"
    >
      {words.back}
    </ButtonLink>
  );
  return (
    <Page title={title} hint={words.basis(result.revision, result.models, score.good, score.defective)} actions={back}>
      {result.options.seen && result.models.length > 0 && (
        <Alert color="orange" py="xs">
          {words.withSeen}
        </Alert>
      )}
      {!(score.good && score.defective) && (
        <Alert color="orange" py="xs">
          {words.oneSided}
        </Alert>
      )}
      <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }}>
        <Figure
          name={words.escapes.title}
          value={count(score.escapes)}
          note={score.defective > 0 && words.ofDefective(share(score.escape_rate))}
        />
        <Figure
          name={words.false_rejects.title}
          value={count(score.false_rejects)}
          note={score.good > 0 && words.ofGood(share(score.false_reject_rate))}
        />
        {keysOf(words.figures).map((key) => (
          <Figure key={key} name={words.figures[key]} value={share(score[key])} />
        ))}
      </SimpleGrid>
      {(score.errors > 0 || leftOut.length > 0) && (
        <Text size="sm" c="dimmed">
          {score.errors > 0 && words.errors(score.errors)} {leftOut.length > 0 && words.leftOut(leftOut)}
        </Text>
      )}
      <WrongParts result={result} kind="escapes" />
      <WrongParts result={result} kind="false_rejects" />
    </Page>
  );
}

function Figure({ name, value, note }: { name: string; value: string; note?: string | false }) {
  return (
    <Paper withBorder p="md" role="figure" aria-label={name}>
      <Text size="sm" c="dimmed">
        {name}
      </Text>
      <Text fz={26} fw={600}>
        {value}
      </Text>
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </Paper>
  );
}

function WrongParts({ result, kind }: { result: Result; kind: "escapes" | "false_rejects" }) {
  const { params } = useProject();
  const [limit, setLimit] = useState(STEP);
  const parts = result[kind];
  const cut = parts.length < result.score[kind] ? words.first(parts.length) : "";
  return (
    <Panel
      title={words[kind].title}
      hint={parts.length ? `${words[kind].hint} ${words.click} ${cut}` : words[kind].none}
    >
      {parts.slice(0, limit).map((part, place) => (
        <Stack key={place} component="article">
          <Divider />
          <Group align="flex-start">
            {part.images.map((image, view) => (
              <Link
                key={image.id}
                to="/projects/$projectId/stations/$stationId"
                params={{ ...params, stationId: result.station }}
                search={{ revision: result.revision, view, image: image.id }}
                className="plain"
                title={image.name}
              >
                <Image
                  src={thumbnailUrl(image)}
                  alt={words.preview(image.name)}
                  w={110}
                  h={110}
                  fit="contain"
                  bg="#14171b"
                  radius={4}
                />
                <Text size="xs" c={image.verdict === "pass" ? "dimmed" : "red"} w={110} truncate>
                  {image.view}
                </Text>
              </Link>
            ))}
            <Box flex="1 1 240px" miw={0} fz="sm" style={{ overflowWrap: "anywhere" }}>
              <Group gap="xs" mb={4} fw={600}>
                {[part.lot, part.id].filter(Boolean).join(" / ")}
                <VerdictBadge verdict={part.verdict} />
              </Group>
              {part.labelled.length > 0 && words.labelled(part.labelled)}
              {part.reasons.map((reason, index) => (
                <div key={index}>{reason}</div>
              ))}
            </Box>
          </Group>
        </Stack>
      ))}
      {limit < parts.length && (
        <Button variant="default" onClick={() => setLimit(limit + 5 * STEP)}>
          {text.app.showMore}
        </Button>
      )}
    </Panel>
  );
}
