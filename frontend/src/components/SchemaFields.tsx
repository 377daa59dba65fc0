import { Autocomplete, MultiSelect, NumberInput, Select, Switch } from "@mantine/core";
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
  required?: string[];
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
};
export type Values = Record<string, unknown>;

/** What may be chosen, by a setting's name, where that depends on the project. */
export type Choices = Record<string, string[]>;

type FieldProps = {
  schema: JsonSchema;
  value: unknown;
  onChange: (value: unknown) => void;
  choices?: string[];
  required?: boolean;
  /** Shown in an empty input that has no default. */
  blank?: string;
};

/** An input for one setting. Cleared, it gives `undefined`, and its default (or "auto") shows in grey. */
export function SchemaField({ schema: outer, value, onChange, choices, required, blank = text.app.auto }: FieldProps) {
  const schema = { ...outer.anyOf?.find(({ type }) => type !== "null"), ...outer };
  const words = { label: schema.title, description: schema.description };
  const input = {
    ...words,
    withAsterisk: required,
    placeholder: required ? undefined : String(schema.default ?? blank),
    inputWrapperOrder: ["label" as const, "input" as const, "description" as const],
  };
  if (schema.type === "boolean") {
    const checked = Boolean(value ?? schema.default);
    return <Switch {...words} checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />;
  }
  if (schema.type === "array") {
    const names = (value ?? []) as string[];
    const data = [...new Set([...(choices ?? []), ...names])];
    return <MultiSelect {...input} searchable data={data} value={names} onChange={onChange} />;
  }
  if (schema.enum ?? choices) {
    const chosen = (value ?? schema.default ?? null) as string | null;
    const data = schema.enum ?? [...new Set([...(choices ?? []), chosen ?? []].flat())];
    return <Select {...input} data={data} value={chosen} onChange={(next) => onChange(next ?? undefined)} />;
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
  choices?: Choices;
  blank?: string;
};

/** An input for each setting in a schema. The caller lays them out. */
export function SchemaFields({ schema, values, onChange, only = () => true, choices, blank }: Props) {
  return Object.entries(schema.properties ?? {})
    .filter(([name, field]) => field.const === undefined && only(field, name))
    .map(([name, field]) => (
      <SchemaField
        key={name}
        schema={field}
        value={values[name]}
        choices={choices?.[name]}
        required={schema.required?.includes(name)}
        blank={blank}
        onChange={(value) => onChange({ ...values, [name]: value })}
      />
    ));
}
