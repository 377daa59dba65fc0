import { CloseButton, Group, Select, TagsInput } from "@mantine/core";
import { useStepTables } from "@/augment/steps";
import { Panel } from "@/components/Page";
import type { JsonSchema } from "@/components/SchemaFields";
import { text } from "@/text";
import { useCatalogue } from "../catalogue";

type Vary = Record<string, string[]>;
type Props = { fields?: Record<string, JsonSchema>; vary: Vary; onChange: (vary: Vary) => void };

const words = text.runs.train.sweep;

export const runCount = (vary: Vary) => Object.values(vary).reduce((count, values) => count * values.length, 1);

function suggestions(field: JsonSchema = {}) {
  const { type, enum: choices, examples } = { ...field.anyOf?.[0], ...field };
  const auto = field.default === null ? ["auto"] : [];
  return [...auto, ...(choices ?? examples ?? (type === "boolean" ? ["true", "false"] : []))];
}

/** The values to try for each setting. Without `fields`, only the seed varies. */
export function SweepFields({ fields, vary, onChange }: Props) {
  const tables: Record<string, unknown> = useStepTables();
  const recipe = { title: text.runs.train.recipe, enum: useCatalogue().recipes.map(({ name }) => name) };
  const all: Record<string, JsonSchema> = fields ? { recipe, ...fields, seed: words.seeds } : { seed: words.seeds };
  const keys = Object.keys({ seed: [], ...vary }).filter((key) => key in all);
  const others = Object.entries(all).filter(([key]) => !keys.includes(key));
  return (
    <Panel title={words.title} hint={words.hint}>
      {keys.map((key) => (
        <Group key={key} align="flex-end" wrap="nowrap" maw={640}>
          <TagsInput
            label={all[key]?.title}
            placeholder={key in tables ? words.stepsExample : words.typeValues}
            data={suggestions(all[key])}
            splitChars={key in tables ? [] : [",", " "]}
            value={vary[key] ?? []}
            onChange={(values) => onChange({ ...vary, [key]: values })}
            flex={1}
          />
          <CloseButton
            mb={4}
            style={{ visibility: key in vary ? undefined : "hidden" }}
            aria-label={words.remove}
            onClick={() => onChange(Object.fromEntries(Object.entries(vary).filter(([other]) => other !== key)))}
          />
        </Group>
      ))}
      {others.length > 0 && (
        <Select
          aria-label={words.add}
          placeholder={words.add}
          data={others.map(([value, field]) => ({ value, label: field.title ?? value }))}
          value={null}
          onChange={(key) => key && onChange({ ...vary, [key]: [] })}
          maw={260}
        />
      )}
    </Panel>
  );
}
