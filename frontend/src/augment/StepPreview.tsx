import { Box, SimpleGrid, Skeleton, Stack, Switch, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { at, client, dataOf, type Schemas } from "@/api/client";
import { useClasses } from "@/app/session";
import { coloursOf, Overlay } from "@/components/Overlay";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { ExamplePicker, useExamples, type Choice, type Example } from "./examples";
import { LIVE, useSettled, type Step, type Table } from "./steps";
import { frameRatio, viewAround } from "./view";

type Trial = { table: Table; steps: readonly Step[]; seed?: number };
type Props = Trial & { rows: number; choice: Choice; onChoose: (choice: Choice) => void };

const words = text.augment.preview;
const COPIES = 3;
const ZOOMED_SHARE = 0.25;

/** What the steps make of the project's own images, kept up to date as they change. */
export function StepPreview({ table, steps, seed, rows, choice, onChoose }: Props) {
  const examples = useExamples(choice, rows);
  const [zoomed, setZoomed] = useState(false);
  const trial = { table, steps: useSettled(steps), seed: useSettled(seed) };
  if (examples?.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        {words.noImages}
      </Text>
    );
  }
  return (
    <Stack gap="md">
      <ExamplePicker choice={choice} onChange={onChoose} shuffleLabel={rows > 1 ? words.others : words.other}>
        {table === "preprocessing" && (
          <Switch label={words.zoom} checked={zoomed} onChange={(event) => setZoomed(event.currentTarget.checked)} />
        )}
      </ExamplePicker>
      {examples?.map((example, index) => (
        // By position, so that the old pictures hold the row's height while new ones load.
        <Row key={index} example={example} trial={trial} zoomed={zoomed} />
      ))}
    </Stack>
  );
}

function fetchPictures(id: number, { table, steps, seed }: Trial, signal: AbortSignal) {
  const request = { ...at(id), signal };
  return dataOf(
    table === "augmentation"
      ? client.POST("/api/images/{id}/augmented/", {
          ...request,
          body: { steps, seed, count: COPIES } as Schemas["AugmentationTrialRequest"],
        })
      : client.POST("/api/images/{id}/preprocessed/", {
          ...request,
          body: { steps } as Schemas["PreprocessingTrialRequest"],
        }),
  );
}

function Row({ example, trial, zoomed }: { example: Example; trial: Trial; zoomed: boolean }) {
  const classes = useClasses();
  const colourOf = useMemo(() => coloursOf(classes), [classes]);
  const { data, error, isFetching } = useQuery({
    queryKey: ["preview", example.id, trial],
    queryFn: ({ signal }) => fetchPictures(example.id, trial, signal),
    ...LIVE,
  });
  const augmenting = trial.table === "augmentation";
  return (
    <Box component="figure" m={0} aria-label={example.name} aria-busy={isFetching}>
      <Text component="figcaption" size="sm" fw={500} truncate mb={4}>
        {example.name}
      </Text>
      <Refusal error={error} />
      <SimpleGrid cols={augmenting ? COPIES + 1 : 2} spacing="xs" opacity={isFetching ? 0.7 : 1}>
        {!data && !error && <Skeleton style={{ aspectRatio: 1 }} />}
        {data?.pictures.map(({ src, size, shapes }, index, [original]) => {
          const caption = !index ? words.original : augmenting ? words.copy(index) : words.result;
          return (
            <div key={index}>
              <Overlay
                {...{ src, size, shapes, colourOf }}
                alt={caption}
                view={zoomed ? viewAround(shapes[0]?.bbox ?? [0, 0, ...size], size, ZOOMED_SHARE) : undefined}
                style={{ aspectRatio: frameRatio(original?.size ?? size) }}
              />
              <Text size="xs" c="dimmed" mt={2}>
                {augmenting ? caption : `${caption} · ${words.size(...size)}`}
              </Text>
            </div>
          );
        })}
      </SimpleGrid>
    </Box>
  );
}
