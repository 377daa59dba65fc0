import { Autocomplete, NumberInput, Select, Switch } from "@mantine/core";
import { text } from "@/text";

/** The part of JSON Schema that pydantic writes for flat settings. */
export type JsonSchema = {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: string[];
  examples?: string[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  multipleOf?: number;
  advanced?: boolean;
  anyOf?: JsonSchema[];
  properties?: Record<string, JsonSchema>;
};
export type Values = Record<string, unknown>;

type FieldProps = { schema: JsonSchema; value: unknown; onChange: (value: unknown) => void };

/** An input for one setting. Cleared, it gives `undefined`, and its default (or "auto") shows in grey. */
export function SchemaField({ schema: outer, value, onChange }: FieldProps) {
  const schema = { ...outer.anyOf?.find(({ type }) => type !== "null"), ...outer };
  const words = { label: schema.title, description: schema.description };
  const input = {
    ...words,
    placeholder: String(schema.default ?? text.app.auto),
    inputWrapperOrder: ["label" as const, "input" as const, "description" as const],
  };
  if (schema.type === "boolean") {
    const checked = Boolean(value ?? schema.default);
    return <Switch {...words} checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />;
  }
  if (schema.enum) {
    const chosen = (value ?? schema.default ?? null) as string | null;
    return <Select {...input} data={schema.enum} value={chosen} onChange={(next) => onChange(next ?? undefined)} />;
  }
  if (schema.type === "string") {
    return (
      <Autocomplete
        {...input}
        data={schema.examples}
        value={String(value ?? "")}
        onChange={(next) => onChange(next || undefined)}
      />
    );
  }
  const whole = schema.type === "integer";
  return (
    <NumberInput
      {...input}
      value={(value ?? "") as number | string}
      // Half-typed numbers such as "0.0" arrive as text, which must survive; the server reads either.
      onChange={(next) => onChange(next === "" ? undefined : next)}
      min={schema.minimum ?? schema.exclusiveMinimum}
      max={schema.maximum}
      allowDecimal={!whole}
      step={schema.multipleOf ?? (!whole && (schema.maximum ?? Infinity) <= 4 ? 0.05 : 1)}
    />
  );
}

type Props = {
  schema: JsonSchema;
  values: Values;
  onChange: (values: Values) => void;
  only?: (field: JsonSchema, name: string) => boolean;
};

/** An input for each setting in a schema. The caller lays them out. */
export function SchemaFields({ schema, values, onChange, only = () => true }: Props) {
  return Object.entries(schema.properties ?? {})
    .filter(([name, field]) => field.const === undefined && only(field, name))
    .map(([name, field]) => (
      <SchemaField
        key={name}
        schema={field}
        value={values[name]}
        onChange={(value) => onChange({ ...values, [name]: value })}
      />
    ));
}
