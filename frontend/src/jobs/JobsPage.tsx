import { Button, Stack } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { ExportOutcome } from "@/transfer/ExportOutcome";
import { JobCard } from "./JobCard";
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
          <JobCard
            key={job.id}
            job={job}
            title={[text.jobs.kinds[job.kind] ?? job.kind, job.subject].filter(Boolean).join(": ")}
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
          >
            {job.kind === "export" && job.state === "done" && <ExportOutcome jobId={job.id} />}
          </JobCard>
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
