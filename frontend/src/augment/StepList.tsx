import { Accordion, ActionIcon, Button, Fieldset, Group, Menu, Stack, Text } from "@mantine/core";
import { IconArrowUp, IconPlus, IconX } from "@tabler/icons-react";
import { useState } from "react";
import { SchemaFields, type Choices, type JsonSchema } from "@/components/SchemaFields";
import { text } from "@/text";
import { useStepTables, type Step, type Table } from "./steps";

export type StepListProps = { table: Table; value: readonly Step[]; onChange: (steps: Step[]) => void };

const words = text.augment.steps;
const kindOf = (schema: JsonSchema) => String(schema.properties?.kind?.const);

function changedSettings(step: Step, schema: JsonSchema) {
  const changed = Object.entries(schema.properties ?? {}).filter(
    ([name, field]) => step[name] !== undefined && String(step[name]) !== String(field.default),
  );
  return changed.map(([name, field]) => `${field.title}: ${step[name]}`).join(" · ") || words.defaults;
}

export function StepList({ table, ...list }: StepListProps) {
  return <Steps schemas={useStepTables()[table]} {...list} />;
}

type Props = Omit<StepListProps, "table"> & {
  schemas: JsonSchema[];
  /** Whether a kind may be used more than once. */
  repeats?: (kind: string) => boolean;
  choices?: Choices;
  wording?: { add: string; none: string };
  readOnly?: boolean;
};

/** Adds, orders, sets and removes steps. */
export function Steps({ schemas, value, onChange, repeats, choices, wording = words, readOnly }: Props) {
  const [open, setOpen] = useState<string | null>(null);
  const unused = schemas.filter(
    (schema) => repeats?.(kindOf(schema)) || !value.some((step) => step.kind === kindOf(schema)),
  );
  const without = (step: Step) => value.filter((other) => other !== step);
  // Steps of one kind are told apart by their order, so that the open one stays open when others move.
  const keyOf = (kind: string, index: number) =>
    `${kind} ${value.slice(0, index).filter((step) => step.kind === kind).length}`;

  function add(kind: string) {
    onChange([...value, { kind }]);
    setOpen(keyOf(kind, value.length));
  }

  function moveUp(step: Step, index: number) {
    const others = without(step);
    onChange([...others.slice(0, index - 1), step, ...others.slice(index - 1)]);
  }

  return (
    <Stack gap="xs">
      {!value.length && (
        <Text size="sm" c="dimmed">
          {wording.none}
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
            <Accordion.Item
              key={keyOf(step.kind, index)}
              value={keyOf(step.kind, index)}
              bg="var(--mantine-color-body)"
            >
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
                {index > 0 && !readOnly && (
                  <ActionIcon {...icon} aria-label={words.earlier(title)} onClick={() => moveUp(step, index)}>
                    <IconArrowUp size={15} />
                  </ActionIcon>
                )}
                {!readOnly && (
                  <ActionIcon {...icon} aria-label={words.remove(title)} onClick={() => onChange(without(step))}>
                    <IconX size={15} />
                  </ActionIcon>
                )}
              </Group>
              <Accordion.Panel>
                <Fieldset variant="unstyled" disabled={readOnly}>
                  <Stack gap="sm">
                    <Text size="sm">{schema.description}</Text>
                    <SchemaFields
                      schema={schema}
                      values={step}
                      choices={choices}
                      onChange={(next) => onChange(value.map((other) => (other === step ? (next as Step) : other)))}
                    />
                  </Stack>
                </Fieldset>
              </Accordion.Panel>
            </Accordion.Item>
          );
        })}
      </Accordion>
      <Menu position="bottom-start" width={340}>
        <Menu.Target>
          <Button variant="default" leftSection={<IconPlus size={15} />} disabled={!unused.length || readOnly}>
            {wording.add}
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
