import { Group, Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { text } from "@/text";
import { moment } from "@/text/format";
import { JobStatus } from "./JobStatus";
import type { Job } from "./useJob";

type Props = { job: Job; title: string; actions?: ReactNode; children?: ReactNode };

/** One job in a list. */
export function JobCard({ job, title, actions, children }: Props) {
  return (
    <Paper withBorder p="md" component="article">
      <Group justify="space-between" wrap="nowrap" mb="xs">
        <Text size="sm" fw={600} truncate>
          {title}
        </Text>
        <Text size="xs" c="dimmed" flex="none">
          {job.creator ?? text.jobs.byCommand} · {moment(job.created)}
        </Text>
      </Group>
      <JobStatus job={job} actions={actions} />
      {children}
    </Paper>
  );
}
