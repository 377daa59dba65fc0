import { Box, Button, Group, Skeleton, Stack, Switch, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { useCallback, useState } from "react";
import { at, client, dataOf } from "@/api/client";
import { Overlay } from "@/components/Overlay";
import { Page, Panel } from "@/components/Page";
import { SchemaFields, type Values } from "@/components/SchemaFields";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { ExamplePicker, NeedsImages, useExamples, type Example } from "./examples";
import { SideBySide } from "./SideBySide";
import { SpotClassifier, type Gate } from "./SpotClassifier";
import { SpotCounts, SpotTable, type Spot } from "./SpotTable";
import { LIVE, useDraft, useSettled, useStepTables } from "./steps";
import { viewAround } from "./view";

const words = text.augment.spots;
const VIEW_IN_RADII = 16;

export default function SpotsPage() {
  const [draft, change] = useDraft(useSearch({ from: "/projects/$projectId/spots" }));
  const schema = useStepTables().spots;
  const example = useExamples(draft, 1)?.[0];
  const settled = useSettled(draft.settings);
  const gate = draft.model && draft.classes?.length ? { model: draft.model, classes: draft.classes } : {};
  const settings = (
    <Panel title={words.settings}>
      <SchemaFields schema={schema} values={draft.settings ?? {}} onChange={(settings) => change({ settings })} />
      <SpotClassifier gate={draft} onChange={change} />
    </Panel>
  );
  return (
    <Page title={words.title} hint={words.hint}>
      <NeedsImages>
        <SideBySide settings={settings}>
          <Panel>
            <ExamplePicker choice={draft} onChange={change} shuffleLabel={text.augment.preview.other} />
            {example && <Findings example={example} settings={settled} gate={gate} />}
          </Panel>
        </SideBySide>
      </NeedsImages>
    </Page>
  );
}

function Findings({ example, settings, gate }: { example: Example; settings?: Values; gate: Gate }) {
  const colours = useStepTables().spot_colours;
  const colourOf = useCallback((name: string) => colours[name] ?? "white", [colours]);
  const [circled, setCircled] = useState(true);
  const [picked, setPicked] = useState<Spot>();
  const body = { ...settings, ...gate };
  const { data, error, isFetching } = useQuery({
    queryKey: ["spots", example.id, body],
    queryFn: ({ signal }) => dataOf(client.POST("/api/images/{id}/spots/", { ...at(example.id), body, signal })),
    ...LIVE,
  });
  if (!data) return error ? <Refusal error={error} /> : <Skeleton h={480} />;
  const spots = data.shapes;
  const shown = spots.find((spot) => spot === picked);
  const share = shown && Math.min((VIEW_IN_RADII * Math.max(shown.radius, 3)) / Math.min(...data.size), 1);
  return (
    <Stack gap="sm" opacity={isFetching ? 0.7 : 1} aria-busy={isFetching}>
      <Group gap="md">
        <Box flex="1 1 160px" miw={0}>
          <Title order={2}>{data.counts ? words.found(spots.length) : words.classifier.skipped}</Title>
          <Text size="sm" c="dimmed" truncate>
            {example.name}
          </Text>
          {gate.model && !isFetching && (
            <Text size="sm">{words.classifier.answer(data.tags.map((tag) => tag.class))}</Text>
          )}
        </Box>
        {shown && (
          <Button variant="subtle" size="compact-sm" onClick={() => setPicked(undefined)}>
            {words.whole}
          </Button>
        )}
        {data.counts && <SpotCounts spots={spots} colourOf={colourOf} />}
        <Switch label={words.circles} checked={circled} onChange={(event) => setCircled(event.currentTarget.checked)} />
      </Group>
      <Group align="flex-start">
        <Overlay
          src={data.src}
          alt={example.name}
          size={data.size}
          shapes={circled ? spots : []}
          colourOf={colourOf}
          view={shown && viewAround(shown.bbox, data.size, share ?? 1)}
          style={{
            flex: `99 1 ${data.size[0] > 1.5 * data.size[1] ? "100%" : "360px"}`,
            aspectRatio: Math.max(data.size[0] / data.size[1], 1),
            minHeight: 200,
          }}
        />
        {data.counts && (
          <SpotTable name={example.name} spots={spots} colourOf={colourOf} picked={shown} onPick={setPicked} />
        )}
      </Group>
    </Stack>
  );
}
