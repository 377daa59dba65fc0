import { ActionIcon, Button, Fieldset, Group, SegmentedControl, SimpleGrid, Stack, Title } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { useClasses } from "@/app/session";
import { Steps } from "@/augment/StepList";
import { Panel } from "@/components/Page";
import { SchemaFields, type JsonSchema } from "@/components/SchemaFields";
import { useRunnableModels } from "@/predict/useModels";
import { text } from "@/text";
import { useStationTables, withRegion, type Definition, type View } from "./definition";
import { Preview, type Dropped } from "./Preview";
import { stationRoute } from "./routes";

type Props = { definition: Definition; editable: boolean; onChange: (definition: Definition) => void };

const words = text.stations;
const isFlat = ({ type }: JsonSchema) => type !== "array";

/** One view's settings at a time, beside what they make of an image. */
export function Views({ definition, editable, onChange }: Props) {
  const tables = useStationTables();
  const search = stationRoute.useSearch();
  const navigate = stationRoute.useNavigate();
  const [dropped, setDropped] = useState<Record<number, Dropped | undefined>>({});
  const classes = [...new Set([...useClasses().map(({ name }) => name), ...tables.spot_classes])];
  const choices = {
    model: ["production", ...useRunnableModels().map(({ label }) => label)],
    classes,
    only_if: classes,
  };
  const { views } = definition;
  const place = Math.max(Math.min(search.view ?? 0, views.length - 1), 0);
  const view = views[place] as View;
  const show = (next: number) =>
    navigate({ search: { ...search, view: next, image: undefined }, replace: true, resetScroll: false });
  const setViews = (next: View[]) => onChange({ ...definition, views: next });
  const setView = (next: View) => setViews(views.map((other) => (other === view ? next : other)));

  function add() {
    setViews([...views, { ...view, name: words.views.fresh(views.length + 1) }]);
    void show(views.length);
  }

  function remove() {
    setViews(views.filter((other) => other !== view));
    setDropped({});
  }

  return (
    <>
      <Group gap="xs">
        <SegmentedControl
          aria-label={words.views.view}
          style={{ overflowX: "auto" }}
          data={views.map(({ name }, index) => ({ value: String(index), label: name || words.views.unnamed }))}
          value={String(place)}
          onChange={(index) => show(Number(index))}
        />
        {editable && (
          <ActionIcon variant="default" size="lg" aria-label={words.views.add} title={words.views.add} onClick={add}>
            <IconPlus size={16} />
          </ActionIcon>
        )}
        {editable && views.length > 1 && (
          <Button size="compact-sm" variant="subtle" color="gray" onClick={remove}>
            {words.views.remove}
          </Button>
        )}
      </Group>
      <Group align="flex-start" gap="lg">
        <Stack flex="1 1 380px" miw={0}>
          <Panel title={words.views.view}>
            <Fieldset variant="unstyled" disabled={!editable}>
              <SimpleGrid cols={2}>
                <SchemaFields
                  schema={tables.view}
                  values={view}
                  blank=""
                  only={isFlat}
                  onChange={(v) => setView(v as View)}
                />
              </SimpleGrid>
            </Fieldset>
            {(["steps", "rules"] as const).map((list) => (
              <Stack key={`${place} ${list}`} gap="xs" component="section" aria-label={words[list].title}>
                <Title order={3}>{words[list].title}</Title>
                <Steps
                  schemas={tables[list]}
                  value={view[list] ?? []}
                  repeats={(kind) => list === "rules" || kind === "model"}
                  {...{ choices, wording: words[list], readOnly: !editable }}
                  onChange={(steps) => {
                    const [next, region] = [{ ...view, [list]: steps }, steps.find(({ kind }) => kind === "roi")];
                    setView(region ? withRegion(next, region) : next);
                  }}
                />
              </Stack>
            ))}
          </Panel>
          <Panel title={words.views.general}>
            <Fieldset variant="unstyled" disabled={!editable}>
              <Stack gap="sm">
                <SchemaFields
                  schema={tables.station}
                  values={definition}
                  only={isFlat}
                  onChange={(values) => onChange(values as Definition)}
                />
              </Stack>
            </Fieldset>
          </Panel>
        </Stack>
        <Stack flex="99 1 420px" miw={0} pos="sticky" top={16}>
          <Preview
            key={place}
            view={view}
            oneOfSeveral={views.length > 1}
            dropped={dropped[place]}
            onDrop={(file) => setDropped({ ...dropped, [place]: file })}
            onRegion={editable ? (region) => setView(withRegion(view, region)) : undefined}
          />
        </Stack>
      </Group>
    </>
  );
}
