import { Badge, Group, Radio, SimpleGrid, Text } from "@mantine/core";
import { text } from "@/text";

type Choice = { name: string; title: string; description: string; credit?: string };
type Props = { label: string; choices: Choice[]; value?: string; suggested?: string; onChange: (name: string) => void };

/** Recipes or presets, as cards of which one is chosen. */
export function Choices({ label, choices, value, suggested, onChange }: Props) {
  return (
    <Radio.Group label={label} value={value} onChange={onChange}>
      <SimpleGrid cols={{ base: 1, md: Math.min(choices.length, 3) }} mt={4}>
        {choices.map(({ name, title, description, credit }) => (
          <Radio.Card
            key={name}
            value={name}
            p="sm"
            className="hover-card"
            bd={name === value ? "1px solid var(--mantine-primary-color-filled)" : undefined}
            style={{ display: "flex", flexDirection: "column", alignItems: "start", gap: 6 }}
          >
            <Group gap="xs">
              <Radio.Indicator size="xs" />
              <Text size="sm" fw={600}>
                {title}
              </Text>
              {name === suggested && <Badge size="sm">{text.runs.train.suggested}</Badge>}
            </Group>
            <Text size="sm" c="dimmed">
              {description} {credit && text.runs.train.credit(credit)}
            </Text>
          </Radio.Card>
        ))}
      </SimpleGrid>
    </Radio.Group>
  );
}
