import { Accordion, Group, SimpleGrid, Stack, Switch, Text } from "@mantine/core";
import { lazy, Suspense, useState, type ReactNode } from "react";
import type { Step, Table } from "@/augment/steps";
import { SchemaFields, type JsonSchema, type Values } from "@/components/SchemaFields";
import { Waiting } from "@/components/Status";
import { text } from "@/text";
import { shown } from "../Facts";

const StepsEditor = lazy(async () => ({ default: (await import("@/augment/StepsEditor")).StepsEditor }));

const words = text.runs.train;
const TABLES: Table[] = ["preprocessing", "augmentation"];

type Props = { inherits: boolean; schema: JsonSchema; values: Values; onChange: (values: Values) => void };

/** Preprocessing, augmentation and the advanced settings. Closed, each says what was set in it. */
export function Folds({ inherits, schema, values, onChange }: Props) {
  const fields = schema.properties ?? {};
  const tables = TABLES.filter((table) => table in fields);
  const [open, setOpen] = useState<string[]>(() => tables.filter((table) => values[table]));
  const isAdvanced = (field: JsonSchema, key: string) => !!field.advanced && !TABLES.includes(key as Table);
  const changed = Object.entries(fields).filter(([key, field]) => isAdvanced(field, key) && values[key] !== undefined);

  const fold = (key: string, title: ReactNode, summary: string, content: ReactNode) => (
    <Accordion.Item key={key} value={key} bg="var(--mantine-color-body)">
      <Accordion.Control>
        <Group gap="md" wrap="nowrap">
          <Text size="sm" fw={600} miw={130}>
            {title}
          </Text>
          <Text size="sm" c="dimmed" truncate>
            {summary}
          </Text>
        </Group>
      </Accordion.Control>
      <Accordion.Panel>{open.includes(key) && content}</Accordion.Panel>
    </Accordion.Item>
  );

  const steps = (table: Table) => {
    const inherited = inherits && table === "preprocessing";
    const unset = inherited ? null : fields[table]?.default;
    const list = (values[table] ?? unset) as Step[] | null;
    const set = (next?: Step[]) => onChange({ ...values, [table]: next });
    return fold(
      table,
      fields[table]?.title,
      list ? shown(list.map(({ kind }) => kind)) : inherited ? words.inherited : text.app.auto,
      <Stack>
        <Text size="sm" c="dimmed">
          {fields[table]?.description}
        </Text>
        {unset === null && (
          <Switch label={words.ownSteps} checked={!!list} onChange={() => set(list ? undefined : [])} />
        )}
        <Suspense fallback={<Waiting />}>{list && <StepsEditor table={table} value={list} onChange={set} />}</Suspense>
      </Stack>,
    );
  };

  return (
    <Accordion multiple variant="contained" value={open} onChange={setOpen} transitionDuration={0}>
      {tables.map(steps)}
      {fold(
        "advanced",
        words.advanced,
        changed.map(([key, field]) => `${field.title} ${shown(values[key])}`).join(", ") || text.app.auto,
        <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
          <SchemaFields schema={schema} values={values} onChange={onChange} only={isAdvanced} />
        </SimpleGrid>,
      )}
    </Accordion>
  );
}
