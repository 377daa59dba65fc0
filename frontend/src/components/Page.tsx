import { Box, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

type Props = { title: string; hint?: ReactNode; actions?: ReactNode; children?: ReactNode };

const WIDTHS = { narrow: 760, usual: 1240, full: undefined };

function Heading({ title, hint, actions, order }: Props & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" align="flex-start">
      <Box flex="1 1 260px" miw={0}>
        <Title order={order} style={{ overflowWrap: "anywhere" }}>
          {title}
        </Title>
        {hint && (
          <Text c="dimmed" size="sm" mt={2} component="div">
            {hint}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page({ width = "usual", children, ...heading }: Props & { width?: keyof typeof WIDTHS }) {
  useDocumentTitle(`${heading.title} · Flawline`);
  return (
    <Stack gap="lg" maw={WIDTHS[width]} mx="auto">
      <Heading order={1} {...heading} />
      {children}
    </Stack>
  );
}

/** A card on a page. */
export function Panel({ children, title, ...heading }: Partial<Props>) {
  return (
    <Paper withBorder p="lg" component="section" aria-label={title} miw={0}>
      <Stack gap="md">
        {title && <Heading order={2} title={title} {...heading} />}
        {children}
      </Stack>
    </Paper>
  );
}
