import { Text } from "@mantine/core";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { JobStatus } from "@/jobs/JobStatus";
import { useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { Problems, Totals } from "./Findings";

const OUTCOMES = ["added", "labelled", "replaced", "unchanged", "kept", "binned"] as const;

export function ImportOutcome({ jobId }: { jobId: number }) {
  const words = text.transfer.outcome;
  const { params } = useProject();
  const job = useJob(jobId);
  const report = api.useQuery("get", "/api/imports/{id}/", at(jobId), { enabled: job?.state === "done" }).data;
  if (!report) return <Panel title={words.running}>{job && <JobStatus job={job} />}</Panel>;
  return (
    <>
      <Panel
        title={words.done}
        hint={job?.subject}
        actions={
          <>
            <ButtonLink to="/projects/$projectId/train" params={params} variant="default">
              {words.train}
            </ButtonLink>
            <ButtonLink to="/projects/$projectId/images" params={params}>
              {words.browse}
            </ButtonLink>
          </>
        }
      >
        <Text size="sm">{OUTCOMES.flatMap((name) => (report[name] ? [words[name](report[name])] : [])).join(" ")}</Text>
        <Totals {...report} />
      </Panel>
      <Problems read={report.read} />
    </>
  );
}
