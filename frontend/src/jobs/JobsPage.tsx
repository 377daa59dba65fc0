import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { moment } from "@/text/format";
import { JobStatus } from "./JobStatus";
import { isActive } from "./useJob";

const STEP = 30;

export default function JobsPage() {
  const [limit, setLimit] = useState(STEP);
  const params = { path: { id: useProject().id }, query: { limit } };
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
            <JobStatus job={job} />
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
