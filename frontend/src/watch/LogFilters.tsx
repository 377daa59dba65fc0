import { Autocomplete, Button, Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import { api } from "@/api/client";
import { Form } from "@/components/Form";
import { text } from "@/text";
import { logSearch, VERDICTS, type LogSearch } from "./searches";
import { useStation } from "./StationFrame";

const words = text.watch.log;

/** A time as a `datetime-local` input holds it. */
function local(iso?: string) {
  if (!iso) return "";
  const time = new Date(iso);
  return new Date(+time - 60_000 * time.getTimezoneOffset()).toISOString().slice(0, 16);
}

const absolute = (typed: string) => typed && new Date(typed).toJSON();

type Props = { filters: LogSearch; filtered: boolean; onSearch: (filters: LogSearch) => void };

export function LogFilters({ filters, filtered, onSearch }: Props) {
  const params = { path: { id: useStation().id }, query: { days: 30 } };
  const known = api.useQuery("get", "/api/stations/{id}/yield/", { params }, { staleTime: 60_000 }).data;
  const submit = (field: (name: string) => string) =>
    onSearch(
      logSearch({
        ...Object.fromEntries(["part", "lot", "verdict", "class"].map((name) => [name, field(name)])),
        since: absolute(field("since")),
        until: absolute(field("until")),
        disputed: !!field("disputed"),
      }),
    );
  const verdicts = VERDICTS.map((value) => ({ value, label: text.watch.verdicts[value] }));
  const lots = known?.lots.map(({ lot }) => lot).filter(Boolean);
  const wide = { flex: "1 1 140px", placeholder: words.any };
  return (
    <Form onSubmit={submit}>
      <Group gap="sm" align="flex-end">
        <TextInput {...wide} name="part" label={words.part} placeholder={words.partHint} defaultValue={filters.part} />
        <Autocomplete {...wide} name="lot" label={text.watch.lot} data={lots} defaultValue={filters.lot} />
        <NativeSelect
          name="verdict"
          label={words.verdict}
          data={[{ value: "", label: words.any }, ...verdicts]}
          defaultValue={filters.verdict}
        />
        <Autocomplete
          {...wide}
          name="class"
          label={words.defect}
          data={known?.defects.map(({ name }) => name)}
          defaultValue={filters.class}
        />
        {(["since", "until"] as const).map((name) => (
          <TextInput
            key={name}
            type="datetime-local"
            name={name}
            label={words[name]}
            defaultValue={local(filters[name])}
          />
        ))}
      </Group>
      <Group gap="sm" mt="sm">
        <Checkbox name="disputed" label={words.onlyDisputed} defaultChecked={filters.disputed} mr="auto" />
        {filtered && (
          <Button variant="subtle" onClick={() => onSearch({})}>
            {words.clear}
          </Button>
        )}
        <Button type="submit">{words.search}</Button>
      </Group>
    </Form>
  );
}
