import { Button, Group, NumberInput, Pill, Popover, Select, SimpleGrid, TextInput } from "@mantine/core";
import { useDebouncedCallback, useDisclosure } from "@mantine/hooks";
import { IconFilter, IconSearch } from "@tabler/icons-react";
import { useState, type ReactNode } from "react";
import { api, at } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { text } from "@/text";
import { ClassSelect } from "./ClassSelect";
import { imageFilters, type ImageFilters } from "./filters";

const words = text.data;
const FURTHER = [
  "review",
  "suggested",
  "labeller",
  "assignee",
  "resolution",
  "kind",
  "size",
  "aspect",
  "x",
  "y",
  "group",
] as const;

type Key = keyof typeof words.filters;
type Props = { filters: ImageFilters; onChange: (filters: ImageFilters) => void };

export const isFiltered = (filters: ImageFilters) => Object.keys(filters).some((key) => key !== "bin");

export const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export function rangeLabel(range: string) {
  const [from = "", below = ""] = range.split("..");
  return words.filter.range(from, below);
}

export function FilterBar({ filters, onChange }: Props) {
  const [moreOpen, more] = useDisclosure();
  const enabled = moreOpen || "labeller" in filters || "assignee" in filters;
  const choices = api.useQuery("get", "/api/projects/{id}/filter-choices/", at(useProject().id), { enabled }).data;
  const people = Object.fromEntries(choices?.people.map(({ id, name }) => [id, name]) ?? []);
  const labels: Partial<Record<Key, Record<string, string>>> = {
    state: words.states,
    split: words.splits,
    review: text.teams.states,
    suggested: words.suggested,
    kind: words.kinds,
    labeller: people,
    assignee: { 0: words.filter.nobody, ...people },
    resolution: Object.fromEntries(choices?.resolutions.map((size) => [size, size.replace("x", " × ")]) ?? []),
  };
  const set = (key: Key, value: unknown) => onChange(imageFilters({ ...filters, [key]: value }));
  const choice = (key: Key) => ({
    data: optionsOf(labels[key] ?? {}),
    value: filters[key]?.toString() ?? null,
    onChange: (value: string | null) => set(key, value && (key === "labeller" || key === "assignee") ? +value : value),
    clearable: true,
  });
  const shown = (key: Key, value = String(filters[key])) =>
    labels[key]?.[value] ?? (key !== "group" && value.includes("..") ? rangeLabel(value) : value);

  return (
    <Group gap="xs">
      <Typed value={filters.name} onChange={(name) => set("name", name)}>
        {(value, type) => (
          <TextInput
            {...{ value, w: 200, placeholder: words.filter.search, "aria-label": words.filter.search }}
            leftSection={<IconSearch size={15} />}
            onChange={(event) => type(event.currentTarget.value)}
          />
        )}
      </Typed>
      <ClassSelect
        classes={useClasses()}
        {...{ w: 180, clearable: true, value: filters.class ?? null }}
        onChange={(name) => set("class", name)}
      />
      {(["state", "split"] as const).map((key) => (
        <Select key={key} w={135} placeholder={words.filters[key]} aria-label={words.filters[key]} {...choice(key)} />
      ))}
      <Popover opened={moreOpen} onDismiss={more.close} position="bottom-start" shadow="md" width={420} trapFocus>
        <Popover.Target>
          <Button variant="default" fw={400} leftSection={<IconFilter size={15} />} onClick={more.toggle}>
            {words.filter.more}
          </Button>
        </Popover.Target>
        <Popover.Dropdown maw="92vw">
          <SimpleGrid cols={2} spacing="sm">
            {(["labeller", "assignee", "review", "suggested", "resolution", "kind"] as const).map((key) => (
              <Select
                key={key}
                label={words.filters[key]}
                placeholder={words.filter.any}
                comboboxProps={{ withinPortal: false }}
                {...choice(key)}
              />
            ))}
            <Typed value={filters.group} onChange={(group) => set("group", group)}>
              {(value, type) => (
                <TextInput
                  {...{ value, label: words.filters.group, placeholder: words.filter.any }}
                  onChange={(event) => type(event.currentTarget.value)}
                />
              )}
            </Typed>
            <Typed value={filters.size} onChange={(size) => set("size", size === ".." ? "" : size)}>
              {(value, type) => <SizeInputs range={value} onChange={type} />}
            </Typed>
          </SimpleGrid>
        </Popover.Dropdown>
      </Popover>
      {FURTHER.filter((key) => key in filters).map((key) => (
        <Pill
          key={key}
          size="md"
          bg="var(--mantine-primary-color-light)"
          withRemoveButton
          removeButtonProps={{
            "aria-label": words.filter.remove(words.filters[key]),
            "aria-hidden": false,
            tabIndex: 0,
          }}
          onRemove={() => set(key, undefined)}
        >
          {words.filters[key]}: {shown(key)}
        </Pill>
      ))}
      {isFiltered(filters) && (
        <Button variant="subtle" size="compact-sm" onClick={() => onChange(imageFilters({ bin: filters.bin }))}>
          {words.filter.clear}
        </Button>
      )}
    </Group>
  );
}

function SizeInputs({ range, onChange }: { range: string; onChange: (range: string) => void }) {
  const [from = "", below = ""] = range.split("..");
  const input = {
    allowNegative: false,
    allowDecimal: false,
    hideControls: true,
    maxLength: 6,
    placeholder: words.filter.any,
  };
  return (
    <>
      <NumberInput {...input} label={words.filter.from} value={from} onChange={(end) => onChange(`${end}..${below}`)} />
      <NumberInput
        {...input}
        label={words.filter.below}
        value={below}
        onChange={(end) => onChange(`${from}..${end}`)}
      />
    </>
  );
}

type TypedProps = {
  value?: string;
  onChange: (value: string) => void;
  children: (value: string, type: (value: string) => void) => ReactNode;
};

/** Holds what is being typed, and reports it once the typing pauses. */
function Typed({ value = "", onChange, children }: TypedProps) {
  const [typed, setTyped] = useState<string>();
  const [seen, setSeen] = useState(value);
  const report = useDebouncedCallback(onChange, 250);
  if (seen !== value) {
    setSeen(value);
    if (!value || value === typed) setTyped(undefined);
  }
  return children(typed ?? value, (next) => {
    setTyped(next);
    report(next);
  });
}
