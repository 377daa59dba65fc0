import { Group, Stack } from "@mantine/core";
import type { ReactNode } from "react";

/** Settings in a narrow column, beside what they give. The two stack where there is no room. */
export function SideBySide({ settings, children }: { settings: ReactNode; children: ReactNode }) {
  return (
    <Group align="flex-start" gap="lg">
      <Stack flex="1 1 300px" miw={0}>
        {settings}
      </Stack>
      <Stack flex="99 1 380px" miw={0}>
        {children}
      </Stack>
    </Group>
  );
}
