import { Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";

type Props = { icon: Icon; title: string; hint: string; children?: ReactNode };

/** Says why there is nothing here. Its children are the buttons for what to do next. */
export function EmptyState({ icon: Icon, title, hint, children }: Props) {
  return (
    <Stack align="center" gap="xs" py={72} px="md">
      <ThemeIcon size={52} radius="xl" variant="light">
        <Icon size={26} stroke={1.5} />
      </ThemeIcon>
      <Title order={2} mt="xs">
        {title}
      </Title>
      <Text c="dimmed" size="sm" ta="center" maw={440}>
        {hint}
      </Text>
      <Group mt="xs">{children}</Group>
    </Stack>
  );
}
