import {
  Button,
  Checkbox,
  FileInput,
  Group,
  List,
  Modal,
  MultiSelect,
  Progress,
  Select,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, at, client, dataOf } from "@/api/client";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { JobStatus } from "@/jobs/JobStatus";
import { isActive, useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { parcelOf, send } from "@/transfer/upload";
import { useCompareState, type Comparison } from "./state";

const words = text.compare.importing;

export function ImportPredictions() {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" leftSection={<IconUpload size={16} />} onClick={open}>
        {words.title}
      </Button>
      <Modal opened={opened} onClose={close} title={words.title} size="lg" closeOnClickOutside={false}>
        <Dialog onClose={close} />
      </Modal>
    </>
  );
}

function classesIn(lines: string) {
  const pairs = lines
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => /^(.+?)=(.+)$/.exec(line.trim()));
  return Object.fromEntries(
    pairs.map((pair) => {
      if (!pair) throw new Error(words.classesHint);
      return [pair[1]?.trim(), pair[2]?.trim()];
    }),
  );
}

function Dialog({ onClose }: { onClose: () => void }) {
  const { projectId } = useCompareState();
  const versions = api.useQuery("get", "/api/projects/{id}/versions/", at(projectId)).data?.results ?? [];
  const [files, setFiles] = useState<File[]>([]);
  const [sent, setSent] = useState(0);
  const start = useMutation({
    meta: { ownError: true, quiet: true },
    async mutationFn(field: (name: string) => string) {
      const options = {
        name: field("name"),
        version: Number(field("version")) || null,
        splits: field("splits") ? (field("splits").split(",") as Comparison["split"][]) : null,
        classes: classesIn(field("classes")),
        boxes_only: !!field("boxes_only"),
      };
      const upload = await send(projectId, parcelOf(files), new AbortController().signal, (now) =>
        setSent(now.sent / now.size),
      );
      return dataOf(
        client.POST("/api/projects/{id}/prediction-imports/", { ...at(projectId), body: { ...options, upload } }),
      );
    },
  });
  const job = useJob(start.data?.id);
  if (job?.state === "done") return <Outcome jobId={job.id} onClose={onClose} />;
  return (
    <Form onSubmit={(field) => start.mutate(field)}>
      <Stack>
        <Text size="sm" c="dimmed">
          {words.hint}
        </Text>
        <FileInput
          label={words.files}
          description={words.filesHint}
          placeholder={words.choose}
          multiple
          value={files}
          onChange={setFiles}
        />
        <TextInput name="name" label={words.name} required maxLength={100} />
        <Group grow align="flex-end">
          <Select
            name="version"
            label={words.version}
            placeholder={words.latest}
            data={versions.map(({ number }) => String(number))}
          />
          <MultiSelect
            name="splits"
            label={words.splits}
            placeholder={words.named}
            data={(["val", "test"] as const).map((value) => ({ value, label: text.app.splits[value] }))}
          />
        </Group>
        <Textarea
          name="classes"
          label={words.classes}
          description={words.classesHint}
          autosize
          minRows={2}
          maxRows={8}
        />
        <Checkbox name="boxes_only" label={words.boxesOnly} />
        {start.isPending && <Progress value={100 * sent} size="sm" aria-label={words.files} />}
        <Refusal error={start.error} />
        {job && <JobStatus job={job} />}
        <Group justify="flex-end">
          <Button type="submit" disabled={!files.length} loading={start.isPending || isActive(job)}>
            {words.action}
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}

function Outcome({ jobId, onClose }: { jobId: number; onClose: () => void }) {
  const { state, change } = useCompareState();
  const { data: report } = api.useQuery("get", "/api/prediction-imports/{id}/", at(jobId));
  if (!report) return null;
  const add = () => {
    change({ models: [...new Set([...(state.models ?? []), report.model])] });
    onClose();
  };
  return (
    <Stack>
      <Text>
        {words.done(
          report.name,
          report.predictions,
          Object.values(report.images).reduce((a, b) => a + b, 0),
        )}
      </Text>
      <List size="sm" c="dimmed">
        {report.notes.map((note) => (
          <List.Item key={note}>{note}</List.Item>
        ))}
      </List>
      <Group justify="flex-end">
        <Button onClick={add}>{words.add}</Button>
      </Group>
    </Stack>
  );
}
