import "@mantine/dropzone/styles.css";

import { Button, FileButton, Group, Progress, Text, TextInput } from "@mantine/core";
import { Dropzone, type FileWithPath } from "@mantine/dropzone";
import { IconUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useBlocker } from "@tanstack/react-router";
import { useRef, useState, type ComponentProps } from "react";
import type { Schemas } from "@/api/client";
import { useProject, useUser } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { Form } from "@/components/Form";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { bytes } from "@/text/format";
import { parcelOf, send, type Progress as Sent } from "./upload";

const FOLDERS = { webkitdirectory: "" } as ComponentProps<"input">;

export function SourcePicker({ onChosen }: { onChosen: (source: Schemas["NewImportRequest"]) => void }) {
  const words = text.transfer.source;
  const project = useProject();
  const { admin } = useUser();
  const [progress, setProgress] = useState<Sent>();
  const stop = useRef<AbortController>(null);
  const upload = useMutation({
    meta: { ownError: true, quiet: true },
    mutationFn(files: FileWithPath[]) {
      const parcel = parcelOf(files);
      stop.current = new AbortController();
      setProgress({ sent: 0, size: parcel.size, interrupted: false });
      return send(project.id, parcel, stop.current.signal, setProgress).finally(() => (stop.current = null));
    },
    onSuccess: (id) => onChosen({ upload: id }),
  });
  const take = (files: FileWithPath[]) => files.length && upload.mutate(files);
  useBlocker({
    enableBeforeUnload: () => !!stop.current,
    shouldBlockFn() {
      if (stop.current && !confirm(words.leave)) return true;
      stop.current?.abort();
      return false;
    },
  });

  if (upload.isPending && progress) {
    return (
      <Panel
        title={words.uploading}
        hint={progress.interrupted ? words.interrupted : words.sent(bytes(progress.sent), bytes(progress.size))}
        actions={
          <Button variant="default" onClick={() => stop.current?.abort()}>
            {text.app.cancel}
          </Button>
        }
      >
        <Progress
          value={(100 * progress.sent) / progress.size}
          color={progress.interrupted ? "orange" : undefined}
          aria-label={words.uploading}
        />
      </Panel>
    );
  }
  return (
    <>
      {upload.error?.name !== "AbortError" && <Refusal error={upload.error} />}
      <Dropzone.FullScreen onDrop={take}>
        <EmptyState icon={IconUpload} title={words.release} hint="" />
      </Dropzone.FullScreen>
      <Panel>
        <EmptyState icon={IconUpload} title={words.drop} hint={words.formats}>
          <FileButton multiple onChange={take} inputProps={{ ...FOLDERS, "aria-label": words.folder }}>
            {(props) => <Button {...props}>{words.folder}</Button>}
          </FileButton>
          <FileButton multiple onChange={take} inputProps={{ "aria-label": words.files }}>
            {(props) => (
              <Button variant="default" {...props}>
                {words.files}
              </Button>
            )}
          </FileButton>
        </EmptyState>
        <Text size="xs" c="dimmed" ta="center">
          {words.resumes}
        </Text>
      </Panel>
      {admin && (
        <Panel title={words.onServer} hint={words.onServerHint}>
          <Form onSubmit={(field) => onChosen({ path: field("path").trim() })}>
            <Group>
              <TextInput name="path" aria-label={words.path} placeholder={words.path} required flex={1} />
              <Button type="submit" variant="default">
                {words.look}
              </Button>
            </Group>
          </Form>
        </Panel>
      )}
    </>
  );
}
