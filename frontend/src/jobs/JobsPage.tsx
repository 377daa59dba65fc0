import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { moment } from "@/text/format";
import { ExportOutcome } from "@/transfer/ExportOutcome";
import { JobStatus } from "./JobStatus";
import { isActive } from "./useJob";

const STEP = 30;

export default function JobsPage() {
  const [limit, setLimit] = useState(STEP);
  const project = useProject();
  const params = { path: { id: project.id }, query: { limit } };
  const { data } = api.useQuery(
    "get",
    "/api/projects/{id}/jobs/",
    { params },
    {
      refetchInterval: ({ state }) => (state.data?.results.some(isActive) ? 1000 : 5000),
      placeholderData: keepPreviousData,
    },
  );
  return (
    <Page title={text.jobs.title} hint={text.jobs.hint} width="narrow">
      {data?.results.length === 0 && <EmptyState icon={IconListCheck} {...text.jobs.none} />}
      <Stack gap="xs">
        {data?.results.map((job) => (
          <Paper key={job.id} withBorder p="md" component="article">
            <Group justify="space-between" wrap="nowrap" mb="xs">
              <Text size="sm" fw={600} truncate>
                {[text.jobs.kinds[job.kind] ?? job.kind, job.subject].filter(Boolean).join(": ")}
              </Text>
              <Text size="xs" c="dimmed" flex="none">
                {job.creator ?? text.jobs.byCommand} · {moment(job.created)}
              </Text>
            </Group>
            <JobStatus
              job={job}
              actions={
                job.kind === "import" &&
                job.state === "done" &&
                project.can("manage_data") && (
                  <ButtonLink
                    to="/projects/$projectId/import"
                    params={project.params}
                    search={{ job: job.id }}
                    size="compact-sm"
                    variant="subtle"
                  >
                    {text.transfer.outcome.report}
                  </ButtonLink>
                )
              }
            />
            {job.kind === "export" && job.state === "done" && <ExportOutcome jobId={job.id} />}
          </Paper>
        ))}
      </Stack>
      {data?.next && (
        <Button variant="default" onClick={() => setLimit(limit + STEP)}>
          {text.app.showMore}
        </Button>
      )}
    </Page>
  );
}
