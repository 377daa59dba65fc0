import { Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { Panel } from "@/components/Page";
import { JobCard } from "@/jobs/JobCard";
import { isActive, useJob } from "@/jobs/useJob";

type Props<Result> = {
  kind: string;
  words: { title: string; hint: string; start: string; done: (result: Result) => string };
  /** The form that starts a job. Without one, none can be started. */
  dialog?: (close: () => void) => ReactNode;
  children?: ReactNode;
};

/** One kind of assisting work: the button that starts it, how things stand, and its latest job. */
export function JobPanel<Result>({ kind, words, dialog, children }: Props<Result>) {
  const { id, can } = useProject();
  const [asking, question] = useDisclosure();
  const params = { path: { id }, query: { kind, limit: 1 } };
  const job = useJob(api.useSuspenseQuery("get", "/api/projects/{id}/jobs/", { params }).data.results[0]?.id);
  const start = can("train") && (
    <Button variant="default" disabled={!dialog || isActive(job)} onClick={question.open}>
      {words.start}
    </Button>
  );
  return (
    <Panel title={words.title} hint={words.hint} actions={start}>
      {children}
      {job && (
        <JobCard job={job} title={job.subject || words.title}>
          {job.state === "done" && (
            <Text size="sm" mt="xs">
              {words.done(job.result as Result)}
            </Text>
          )}
        </JobCard>
      )}
      {asking && dialog?.(question.close)}
    </Panel>
  );
}
