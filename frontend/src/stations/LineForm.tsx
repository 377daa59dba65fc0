import { ActionIcon, Button, Code, Group, NumberInput, Select, SimpleGrid, Switch, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconX } from "@tabler/icons-react";
import { useBlocker } from "@tanstack/react-router";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { queryClient } from "@/api/queries";
import { useProject } from "@/app/session";
import { Panel } from "@/components/Page";
import { SchemaFields, type JsonSchema, type Values } from "@/components/SchemaFields";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { useStationFile, useStations, useStationTables, type Station } from "./definition";
import { TomlButton } from "./TomlButton";

type Settings = Schemas["LineSettings"];
type Product = Schemas["LineProduct"];

const words = text.stations.line;
const COLUMNS = { base: 1, sm: 2, lg: 3 };

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** The settings that are groups of their own, each of which may be switched off. */
function sectionsOf({ properties = {}, $defs = {} }: JsonSchema) {
  return Object.entries(properties).flatMap(([name, field]) => {
    const schema = $defs[field.anyOf?.[0]?.$ref?.split("/").at(-1) ?? ""];
    return schema ? [{ name, schema, title: (words.sections as Record<string, string>)[name] ?? name }] : [];
  });
}

export function LineForm({ station }: { station: Station }) {
  const project = useProject();
  const schema: JsonSchema = useStationTables().line;
  const query = api.queryOptions("get", "/api/stations/{id}/line/", at(station.id));
  const { data: saved } = api.useSuspenseQuery("get", "/api/stations/{id}/line/", at(station.id));
  const [edit, setEdit] = useState<typeof saved>();
  const { settings, stamp } = edit ?? saved;
  const change = (next: Values) => setEdit({ stamp, settings: next as Settings });
  const file = useStationFile(({ line }) => (line ? change(line) : notifications.show({ message: words.noTable })));
  const save = api.useMutation("put", "/api/stations/{id}/line/", {
    meta: { ownError: true },
    onSuccess(answer) {
      queryClient.setQueryData(query.queryKey, answer);
      setEdit(undefined);
      notifications.show({ message: text.app.saved });
    },
  });
  useBlocker({ disabled: !edit, shouldBlockFn: () => !confirm(text.stations.leave) });
  const sections = sectionsOf(schema);
  return (
    <>
      <Text size="sm" c="dimmed">
        {words.hint}
      </Text>
      {sections.map(({ name, title, schema }) => {
        const values = (settings as Record<string, Values | undefined>)[name];
        const set = (next?: Values) => change({ ...settings, [name]: next });
        const use = (
          <Switch aria-label={words.use(title)} checked={!!values} onChange={() => set(values ? undefined : {})} />
        );
        return (
          <Panel key={name} title={title} hint={schema.description} actions={use}>
            {values && (
              <SimpleGrid cols={COLUMNS}>
                <SchemaFields schema={schema} values={values} onChange={set} />
              </SimpleGrid>
            )}
          </Panel>
        );
      })}
      <Products
        station={station}
        value={settings.products ?? []}
        onChange={(products) => change({ ...settings, products })}
      />
      <Panel title={words.running} hint={words.run}>
        <Code block>flawline station run {quoted(`${project.name}/${station.name}`)}</Code>
        <SimpleGrid cols={COLUMNS}>
          <SchemaFields
            schema={schema}
            values={settings}
            only={({ type }, name) => type !== "array" && !sections.some((section) => section.name === name)}
            onChange={change}
          />
        </SimpleGrid>
      </Panel>
      <Refusal error={save.error} />
      <Group justify="flex-end" gap="xs">
        <TomlButton onPick={file.mutate}>{text.stations.file.load}</TomlButton>
        <Button
          disabled={!edit}
          loading={save.isPending}
          onClick={() => save.mutate({ ...at(station.id), body: { settings, stamp } })}
        >
          {words.save}
        </Button>
      </Group>
    </>
  );
}

type ProductsProps = { station: Station; value: Product[]; onChange: (products: Product[]) => void };

function Products({ station, value, onChange }: ProductsProps) {
  const others = useStations().flatMap(({ id, name }) => (id === station.id ? [] : [name]));
  const free = others.find((name) => !value.some((product) => product.station === name));
  const number = Math.max(1, ...value.map((product) => product.number)) + 1;
  const add = (
    <Button variant="default" disabled={!free} onClick={() => onChange([...value, { number, station: free ?? "" }])}>
      {words.addProduct}
    </Button>
  );
  return (
    <Panel title={words.products} hint={words.productsHint} actions={add}>
      {value.map((product, place) => {
        const set = (next: Partial<Product>) =>
          onChange(value.map((one) => (one === product ? { ...one, ...next } : one)));
        return (
          <Group key={place} align="flex-end" gap="xs">
            <NumberInput
              {...{ label: words.number, w: 110, min: 2, allowDecimal: false }}
              value={product.number || ""}
              onChange={(next) => set({ number: Number(next) })}
            />
            <Select
              {...{ label: words.station, data: others, allowDeselect: false }}
              value={product.station}
              onChange={(name) => set({ station: name ?? "" })}
            />
            <ActionIcon
              {...{ variant: "subtle", color: "gray", size: "lg" }}
              aria-label={words.removeProduct(product.number)}
              onClick={() => onChange(value.filter((one) => one !== product))}
            >
              <IconX size={15} />
            </ActionIcon>
          </Group>
        );
      })}
    </Panel>
  );
}
