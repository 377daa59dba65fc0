import { ColorSwatch, Group, Text } from "@mantine/core";

export function ClassName({ name, colour }: { name: string; colour?: string }) {
  return (
    <Group gap={7} wrap="nowrap" miw={0}>
      <ColorSwatch color={colour ?? "gray"} size={11} radius={3} withShadow={false} />
      <Text inherit truncate title={name}>
        {name}
      </Text>
    </Group>
  );
}
