import { Group, Text } from "@mantine/core";

export function Logo() {
  return (
    <Group gap={10} wrap="nowrap">
      <img src={`${import.meta.env.BASE_URL}logo.svg`} width={26} height={26} alt="" />
      <Text fw={650} size="lg">
        Flawline
      </Text>
    </Group>
  );
}
