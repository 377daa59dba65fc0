import { Box, Button, Group, SimpleGrid, Text } from "@mantine/core";
import { IconArrowRight, IconChecks } from "@tabler/icons-react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";
import { Assignments } from "./Assignments";
import { useQueues, type Queue } from "./useWork";

const words = text.teams.work;
const REFRESH_EVERY = 20_000;

type Work = Schemas["MyWork"];
type Count = keyof typeof words.counts;

const waitingIn = (work: Work, queue: Queue) =>
  queue === "review" ? work.doubted + work.to_review : work.returned + work.assigned + work.pool;

function QueuePanel({ queue, work, counts }: { queue: Queue; work: Work; counts: Count[] }) {
  const { open, taking } = useQueues(useProject().id);
  const alone = work.alone && queue === "label";
  const button = (
    <Button
      rightSection={<IconArrowRight size={16} />}
      disabled={!waitingIn(work, queue)}
      loading={taking}
      onClick={() => open(queue)}
    >
      {words[queue].next}
    </Button>
  );
  return (
    <Panel title={words[queue].title} hint={alone ? words.label.aloneHint : words[queue].hint} actions={button}>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        {counts
          .filter((name) => !alone || work[name] || name === "pool")
          .map((name) => (
            <Box key={name} role="group" aria-label={words.counts[name]}>
              <Text fz={26} fw={600} lh={1.2} c={!work[name] ? "dimmed" : name === "returned" ? "orange" : undefined}>
                {count(work[name])}
              </Text>
              <Text size="sm" c="dimmed">
                {alone && name === "pool" ? words.unlabelled : words.counts[name]}
              </Text>
            </Box>
          ))}
      </SimpleGrid>
    </Panel>
  );
}

export default function WorkPage() {
  const { id, params, can } = useProject();
  const work = api.useSuspenseQuery("get", "/api/projects/{id}/work/", at(id), {
    refetchInterval: REFRESH_EVERY,
    refetchOnMount: "always",
  }).data;
  const unskip = api.useMutation("delete", "/api/projects/{id}/work/skips/");
  const leads = can("review") && !work.alone;
  const labelling = waitingIn(work, "label") + work.submitted > 0;
  const reviewing = waitingIn(work, "review") > 0;
  return (
    <Page title={words.title} width="narrow">
      {(leads || reviewing) && (
        <QueuePanel queue="review" work={work} counts={work.doubted ? ["doubted", "to_review"] : ["to_review"]} />
      )}
      {labelling && <QueuePanel queue="label" work={work} counts={["returned", "assigned", "pool", "submitted"]} />}
      {work.skipped > 0 && (
        <Group justify="space-between">
          <Text size="sm" c="dimmed">
            {words.skipped(work.skipped)}
          </Text>
          <Button size="compact-sm" variant="subtle" onClick={() => unskip.mutate(at(id))}>
            {words.unskip}
          </Button>
        </Group>
      )}
      {leads && <Assignments />}
      {!leads && !labelling && !reviewing && (
        <EmptyState icon={IconChecks} {...words.nothing}>
          <ButtonLink variant="default" to="/projects/$projectId/images" params={params}>
            {words.browse}
          </ButtonLink>
        </EmptyState>
      )}
    </Page>
  );
}
