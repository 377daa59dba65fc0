import { Group, Kbd, SegmentedControl, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { text } from "@/text";
import type { CommandName } from "../commands";
import { GROUPS, PRESETS, type PresetName } from "../keys";
import { preferences } from "../preferences";
import { useStore } from "../useStore";

const words = text.editor.help;

export function HelpSheet() {
  const preset = useStore(preferences, "preset");
  const { bindings, nudge, stride } = PRESETS[preset];
  const further: Record<string, [string, string][]> = {
    shapes: [
      [words.nudge, nudge + words.arrows],
      [words.stride, stride + words.arrows],
    ],
    images: [[words.chooseClass, "1 … 9, 0"]],
  };
  return (
    <Stack>
      <Group gap="xs">
        <Text size="sm">{words.preset}</Text>
        <SegmentedControl
          size="xs"
          aria-label={words.preset}
          data={Object.entries(PRESETS).map(([value, { name }]) => ({ value, label: name }))}
          value={preset}
          onChange={(value) => preferences.set({ preset: value as PresetName })}
        />
      </Group>
      <SimpleGrid cols={{ base: 2, md: 3, lg: 5 }} spacing="lg">
        {(Object.keys(GROUPS) as (keyof typeof GROUPS)[]).map((group) => (
          <Stack key={group} gap={5}>
            <Title order={3}>{words.groups[group]}</Title>
            {(Object.keys(GROUPS[group]) as CommandName[]).map((command) => (
              <Line key={command} name={text.editor.commands[command]} keys={bindings[command]?.[0]} />
            ))}
            {further[group]?.map(([name, keys]) => (
              <Line key={name} name={name} keys={keys} />
            ))}
          </Stack>
        ))}
      </SimpleGrid>
      <Text size="sm" c="dimmed">
        {words.mouse}
      </Text>
    </Stack>
  );
}

const Line = ({ name, keys }: { name: string; keys?: string }) => (
  <Group justify="space-between" wrap="nowrap" gap="xs">
    <Text size="sm" lh={1.25}>
      {name}
    </Text>
    <Kbd size="xs" flex="none">
      {keys}
    </Kbd>
  </Group>
);
