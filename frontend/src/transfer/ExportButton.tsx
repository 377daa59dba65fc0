import { Button, Group, Modal, Radio, SimpleGrid, Stack, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconDownload } from "@tabler/icons-react";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Refusal } from "@/components/Status";
import { JobStatus } from "@/jobs/JobStatus";
import { useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { ExportOutcome } from "./ExportOutcome";

type Request = Schemas["NewExportRequest"];
type What = Omit<Request, "format">;

/** Exports the project, the images that match `filters`, or the version with this number. */
export function ExportButton({ filters, version, ...button }: What & ButtonProps) {
  const words = text.transfer.export;
  const [opened, dialog] = useDisclosure();
  if (!useProject().can("export")) return null;
  const filtered = Object.values(filters ?? {}).some((value) => value !== undefined);
  const title = version ? words.ofVersion(version) : filtered ? words.ofSome : words.ofAll;
  return (
    <>
      <Button variant="default" leftSection={<IconDownload size={16} />} onClick={dialog.open} {...button}>
        {words.action}
      </Button>
      <Modal opened={opened} onClose={dialog.close} title={title} size="lg">
        <ExportForm filters={filters} version={version} />
      </Modal>
    </>
  );
}

function ExportForm(what: What) {
  const words = text.transfer.export;
  const project = useProject();
  const [format, setFormat] = useState<Request["format"]>("flawline");
  const formats = api.useQuery("get", "/api/export-formats/").data?.results;
  const start = api.useMutation("post", "/api/projects/{id}/exports/", { meta: { ownError: true } });
  const job = useJob(start.data?.id);
  if (job) return job.state === "done" ? <ExportOutcome jobId={job.id} /> : <JobStatus job={job} />;
  return (
    <Stack>
      <Radio.Group value={format} onChange={(name) => setFormat(name as Request["format"])} aria-label={words.format}>
        <SimpleGrid cols={2} spacing="sm">
          {formats?.map(({ name, title, holds }) => (
            <Radio key={name} value={name} label={title} description={holds} />
          ))}
        </SimpleGrid>
      </Radio.Group>
      <Refusal error={start.error} />
      <Group justify="flex-end">
        <Button
          loading={start.isPending || start.isSuccess}
          onClick={() => start.mutate({ ...at(project.id), body: { ...what, format } })}
        >
          {words.start}
        </Button>
      </Group>
    </Stack>
  );
}
