import { Badge, Button, Code, Group, Progress, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import { api, at } from "@/api/client";
import { useProject, useUser } from "@/app/session";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { duration, percent } from "@/text/format";
import { isActive, type Job } from "./useJob";

const COLOURS = { queued: "gray", running: "steel", done: "teal", failed: "red", cancelled: "gray" };

export function JobBadge({ state }: Pick<Job, "state">) {
  return <Badge color={COLOURS[state]}>{text.jobs.states[state]}</Badge>;
}

function activity(job: Job) {
  const words = text.jobs;
  if (job.state === "queued") return words.waiting(job.waiting);
  if (job.state !== "running") {
    return (
      job.started && job.finished && words.took(duration((Date.parse(job.finished) - Date.parse(job.started)) / 1000))
    );
  }
  if (job.cancel_requested) return words.cancelling;
  const left = job.seconds_left && words.left(duration(Math.ceil(job.seconds_left)));
  return [job.stage || words.starting, job.progress && percent(job.progress), left].filter(Boolean).join(" · ");
}

/** A job's state, progress, time left and log, with the buttons to cancel it or try it again. */
export function JobStatus({ job, actions }: { job: Job; actions?: ReactNode }) {
  const [logOpen, log] = useDisclosure();
  const cancel = api.useMutation("post", "/api/jobs/{id}/cancel/");
  const retry = api.useMutation("post", "/api/jobs/{id}/retry/");
  const user = useUser();
  const mine = user.admin || job.creator === user.name;
  const mayCancel = useProject().can("manage_data") || mine;
  const button = { size: "compact-sm", variant: "subtle" };
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <JobBadge state={job.state} />
        <Text size="sm" c="dimmed" flex={1}>
          {activity(job)}
        </Text>
        {actions}
        {isActive(job) && mayCancel && (
          <Button {...button} disabled={job.cancel_requested} onClick={() => cancel.mutate(at(job.id))}>
            {text.app.cancel}
          </Button>
        )}
        {!isActive(job) && job.state !== "done" && mine && (
          <Button {...button} onClick={() => retry.mutate(at(job.id))}>
            {text.app.tryAgain}
          </Button>
        )}
        <Button {...button} color="gray" aria-expanded={logOpen} onClick={log.toggle}>
          {text.jobs.log}
        </Button>
      </Group>
      {isActive(job) && (
        <Progress
          size="sm"
          value={100 * (job.progress ?? 1)}
          animated={job.progress === null}
          color={job.progress === null ? "gray" : undefined}
          aria-label={text.jobs.states[job.state]}
        />
      )}
      <Refusal error={job.error} />
      {logOpen && <JobLog key={job.state} job={job} />}
    </Stack>
  );
}

function JobLog({ job }: { job: Job }) {
  const query = { params: { path: { id: job.id }, query: { limit: 1000 } } };
  const lines = api.useQuery("get", "/api/jobs/{id}/log/", query, { refetchInterval: isActive(job) && 1500 }).data
    ?.results;
  return (
    // Reversed flex keeps the view at the newest line.
    <Code block mah={280} style={{ display: "flex", flexDirection: "column-reverse", whiteSpace: "pre-wrap" }}>
      {lines?.map((line) => (
        <div key={line.id}>{`${new Date(line.time).toLocaleTimeString()}  ${line.text}`}</div>
      ))}
      {lines?.length === 0 && text.jobs.emptyLog}
    </Code>
  );
}
