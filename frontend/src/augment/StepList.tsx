import { Accordion, ActionIcon, Button, Group, Menu, Stack, Text } from "@mantine/core";
import { IconArrowUp, IconPlus, IconX } from "@tabler/icons-react";
import { useState } from "react";
import { SchemaFields, type JsonSchema } from "@/components/SchemaFields";
import { text } from "@/text";
import { useStepTables, type Step, type Table } from "./steps";

export type StepListProps = { table: Table; value: readonly Step[]; onChange: (steps: Step[]) => void };

const words = text.augment.steps;
const kindOf = (schema: JsonSchema) => String(schema.properties?.kind?.const);

function changedSettings(step: Step, schema: JsonSchema) {
  const changed = Object.entries(schema.properties ?? {}).filter(
    ([name, field]) => step[name] !== undefined && step[name] !== field.default,
  );
  return changed.map(([name, field]) => `${field.title}: ${step[name]}`).join(" · ") || words.defaults;
}

/** Adds, orders, sets and removes steps. */
export function StepList({ table, value, onChange }: StepListProps) {
  const schemas: JsonSchema[] = useStepTables()[table];
  const [open, setOpen] = useState<string | null>(null);
  const unused = schemas.filter((schema) => !value.some((step) => step.kind === kindOf(schema)));
  const without = (step: Step) => value.filter((other) => other !== step);

  function add(kind: string) {
    onChange([...value, { kind }]);
    setOpen(kind);
  }

  function moveUp(step: Step, index: number) {
    const others = without(step);
    onChange([...others.slice(0, index - 1), step, ...others.slice(index - 1)]);
  }

  return (
    <Stack gap="xs">
      {!value.length && (
        <Text size="sm" c="dimmed">
          {words.none}
        </Text>
      )}
      <Accordion
        variant="contained"
        chevronPosition="left"
        value={open}
        onChange={setOpen}
        display={value.length ? undefined : "none"}
      >
        {value.map((step, index) => {
          const schema = schemas.find((known) => kindOf(known) === step.kind) ?? {};
          const title = schema.title ?? String(step.kind);
          const icon = { variant: "subtle", color: "gray" };
          return (
            <Accordion.Item key={step.kind} value={step.kind} bg="var(--mantine-color-body)">
              <Group gap={0} wrap="nowrap" pr="xs">
                <Accordion.Control
                  bg="none"
                  miw={0}
                  styles={{ label: { paddingBlock: 8 }, chevron: { marginInline: 10 } }}
                >
                  <Text size="sm" fw={600} span display="block">
                    {title}
                  </Text>
                  <Text size="xs" c="dimmed" span display="block" truncate>
                    {changedSettings(step, schema)}
                  </Text>
                </Accordion.Control>
                {index > 0 && (
                  <ActionIcon {...icon} aria-label={words.earlier(title)} onClick={() => moveUp(step, index)}>
                    <IconArrowUp size={15} />
                  </ActionIcon>
                )}
                <ActionIcon {...icon} aria-label={words.remove(title)} onClick={() => onChange(without(step))}>
                  <IconX size={15} />
                </ActionIcon>
              </Group>
              <Accordion.Panel>
                <Stack gap="sm">
                  <Text size="sm">{schema.description}</Text>
                  <SchemaFields
                    schema={schema}
                    values={step}
                    onChange={(next) => onChange(value.map((other) => (other === step ? (next as Step) : other)))}
                  />
                </Stack>
              </Accordion.Panel>
            </Accordion.Item>
          );
        })}
      </Accordion>
      <Menu position="bottom-start" width={340}>
        <Menu.Target>
          <Button variant="default" leftSection={<IconPlus size={15} />} disabled={!unused.length}>
            {words.add}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {unused.map((schema) => (
            <Menu.Item key={kindOf(schema)} onClick={() => add(kindOf(schema))}>
              {schema.title}
              <Text size="xs" c="dimmed">
                {schema.description}
              </Text>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Stack>
  );
}
