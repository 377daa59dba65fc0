import { Button, FileInput, Modal, Progress, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useEffect, useRef, useState } from "react";
import { at, client, dataOf } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { JobStatus } from "@/jobs/JobStatus";
import { isActive, useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { parcelOf, send } from "@/transfer/upload";

const words = text.runs.models.upload;

function UploadForm() {
  const { id, params } = useProject();
  const navigate = useNavigate();
  const [files, setFiles] = useState<File[]>([]);
  const [share, setShare] = useState(0);
  const stop = useRef<AbortController>(null);
  useEffect(() => () => stop.current?.abort(), []);
  const upload = useMutation({
    meta: { ownError: true, quiet: true },
    async mutationFn(name?: string) {
      stop.current = new AbortController();
      const sent = await send(id, parcelOf(files), stop.current.signal, (now) => setShare(now.sent / now.size));
      return dataOf(client.POST("/api/projects/{id}/models/", { ...at(id), body: { upload: sent, name } }));
    },
  });
  const job = useJob(upload.data?.id, ({ result }) => {
    const modelId = (result as { model: number }).model;
    void navigate({ to: "/projects/$projectId/models/$modelId", params: { ...params, modelId } });
  });
  return (
    <Form onSubmit={(field) => upload.mutate(field("name").trim() || undefined)}>
      <Stack>
        <FileInput {...words.files} multiple value={files} onChange={setFiles} />
        <TextInput {...words.name} name="name" maxLength={100} />
        {upload.isPending && <Progress value={100 * share} aria-label={words.title} />}
        <Refusal error={upload.error} />
        {job && <JobStatus job={job} />}
        <Button type="submit" disabled={!files.length} loading={upload.isPending || isActive(job)}>
          {words.confirm}
        </Button>
      </Stack>
    </Form>
  );
}

export function UploadModel() {
  const [opened, dialog] = useDisclosure();
  if (!useProject().can("train")) return null;
  return (
    <>
      <Button variant="default" onClick={dialog.open}>
        {words.title}
      </Button>
      <Modal opened={opened} onClose={dialog.close} title={words.title}>
        <UploadForm />
      </Modal>
    </>
  );
}
