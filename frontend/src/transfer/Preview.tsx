import { Button, Checkbox, Grid, SimpleGrid, Stack, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useClasses } from "@/app/session";
import { Overlay } from "@/components/Overlay";
import { Panel } from "@/components/Page";
import { JobStatus } from "@/jobs/JobStatus";
import { useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { ClassNames } from "./ClassNames";
import { Problems, Totals } from "./Findings";
import { ReadingOptions } from "./ReadingOptions";

type Options = Schemas["ImportOptions"];
type Props = {
  jobId: number;
  options: Options;
  /** Reads the files again. Names and replacing do not need that. */
  onOptions: (options: Options) => void;
  onImport: (options: Options) => void;
  busy: boolean;
};

export function Preview({ jobId, options, onOptions, onImport, busy }: Props) {
  const words = text.transfer.preview;
  const job = useJob(jobId);
  const ready = job?.state === "done";
  const { data: preview, isPlaceholderData } = api.useQuery("get", "/api/import-previews/{id}/", at(jobId), {
    enabled: ready,
    placeholderData: keepPreviousData,
  });
  const [renamed, setRenamed] = useState(new Map<string, string>());
  const [replace, setReplace] = useState(false);
  const known = useClasses();

  const status = job && !ready && <JobStatus job={job} />;
  if (!preview) return <Panel title={words.reading}>{status}</Panel>;

  const { found, read, samples, already_labelled } = preview;
  const aliases = new Map(Object.entries(preview.aliases));
  const nameOf = (name: string) => renamed.get(name)?.trim() || aliases.get(name) || name;
  const names = Object.keys(found.classes).map(nameOf);
  const colourOf = (name: string) =>
    known.find((row) => row.name === nameOf(name))?.colour ??
    `hsl(${40 + 137.5 * names.indexOf(nameOf(name))} 80% 58%)`;
  const rename = Object.fromEntries(
    Object.keys(found.classes).flatMap((name) => (nameOf(name) === name ? [] : [[name, nameOf(name)]])),
  );

  return (
    <>
      <Panel
        title={job?.subject || words.title}
        hint={found.images ? words.nothingYet : words.nothingFound}
        actions={
          <Button
            disabled={busy || !ready || isPlaceholderData || !found.images}
            onClick={() => onImport({ ...options, rename, replace })}
          >
            {words.confirm(found.images)}
          </Button>
        }
      >
        {status || <Totals found={found} read={read} />}
        {already_labelled > 0 && (
          <Checkbox
            label={words.replace}
            description={words.replaceHint(already_labelled)}
            checked={replace}
            onChange={(event) => setReplace(event.currentTarget.checked)}
          />
        )}
      </Panel>
      <Problems read={read} />
      <Grid gutter="lg">
        <Grid.Col span={{ base: 12, lg: 5 }}>
          <Stack gap="lg">
            <ClassNames
              counts={found.classes}
              unnamed={read.unnamed_shapes}
              renamed={renamed}
              nameOf={nameOf}
              onChange={setRenamed}
              colourOf={colourOf}
              suggestions={[...known.map((row) => row.name), ...names]}
            />
            <ReadingOptions read={read} options={options} onChange={onOptions} />
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 7 }} hidden={!samples.length}>
          <Panel title={words.samples} hint={words.samplesHint}>
            <SimpleGrid cols={{ base: 2, sm: 3 }} spacing="sm">
              {samples.map(({ name, picture, size, shapes, tags, labelled }) => (
                <div key={name}>
                  <Overlay src={picture} alt={name} size={size} shapes={shapes} colourOf={colourOf} />
                  <Text size="xs" truncate="start" ta="left" mt={4} title={name}>
                    <bdi>{name}</bdi>
                  </Text>
                  <Text size="xs" c="dimmed" truncate>
                    {[...new Set([...shapes.map((shape) => shape.class), ...tags].map(nameOf))].join(", ") ||
                      (labelled ? text.transfer.found.good : text.transfer.found.unlabelled)}
                  </Text>
                </div>
              ))}
            </SimpleGrid>
          </Panel>
        </Grid.Col>
      </Grid>
    </>
  );
}
