import { Group, Paper, Progress, Table, Text, Tooltip } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import { JobBadge } from "@/jobs/JobStatus";
import { text } from "@/text";
import { duration, moment } from "@/text/format";
import { Score } from "./Figures";
import { ModelLink, RunLink, SweepLink } from "./links";

type Run = Schemas["RunSummary"];

const words = text.runs.list;

function State({ run: { job, warnings } }: { run: Run }) {
  const remarks = [job.error, ...warnings].filter(Boolean).join(" ");
  return (
    <Group gap="xs" wrap="nowrap">
      <JobBadge state={job.state} />
      {job.state === "running" && (
        <Progress size="sm" w={70} value={100 * (job.progress ?? 0)} aria-label={job.stage} />
      )}
      {!!job.seconds_left && (
        <Text size="xs" c="dimmed">
          {text.jobs.left(duration(Math.ceil(job.seconds_left)))}
        </Text>
      )}
      {remarks && (
        <Tooltip label={remarks} multiline maw={420}>
          <IconAlertTriangle size={16} color="var(--mantine-color-yellow-7)" aria-label={remarks} />
        </Tooltip>
      )}
    </Group>
  );
}

export function RunTable({ runs, inSweep }: { runs: Run[]; inSweep?: boolean }) {
  return (
    <Paper withBorder px="xs">
      <Table.ScrollContainer minWidth={860} type="native">
        <Table>
          <Table.Thead>
            <Table.Tr>
              {words.columns.map((title) => (
                <Table.Th key={title}>{title}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {runs.map((run) => (
              <Table.Tr key={run.id}>
                <Table.Td>
                  <RunLink id={run.id} label={text.runs.run.title(run.id, run.name)} />
                  <Text size="xs" c="dimmed">
                    {run.recipe} · {text.runs.version(run.version)}
                    {!inSweep && run.sweep !== null && (
                      <>
                        {" · "}
                        <SweepLink id={run.sweep} label={text.runs.sweep.title(run.sweep_name ?? "")} />
                      </>
                    )}
                  </Text>
                </Table.Td>
                <Table.Td>
                  <State run={run} />
                </Table.Td>
                <Table.Td>{run.model && <ModelLink {...run.model} />}</Table.Td>
                <Table.Td>
                  <Score figures={run.model?.figures} />
                </Table.Td>
                <Table.Td>{run.model?.training_seconds != null && duration(run.model.training_seconds)}</Table.Td>
                <Table.Td c="dimmed">{moment(run.job.created)}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Paper>
  );
}
