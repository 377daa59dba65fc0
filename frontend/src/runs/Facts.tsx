import { Table } from "@mantine/core";
import type { ReactNode } from "react";
import { text } from "@/text";

/** Any value from a run's settings or a model's origin, on one line. */
export function shown(value: unknown): string {
  if (value === null || value === undefined) return text.app.auto;
  if (typeof value === "boolean") return value ? text.runs.yes : text.runs.no;
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(shown).join(", ") || text.runs.none;
  const { kind, ...rest } = value as Record<string, unknown>;
  const settings = Object.entries(rest).map(([key, one]) => `${key} ${shown(one)}`);
  return [kind && shown(kind), settings.length && `(${settings.join(", ")})`].filter(Boolean).join(" ");
}

/** Names and values in two columns. Rows without a value are left out. */
export function Facts({ rows }: { rows: [name: string, value: ReactNode][] }) {
  return (
    <Table verticalSpacing={4} horizontalSpacing={0} withRowBorders={false} layout="fixed">
      <Table.Tbody>
        {rows
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <Table.Tr key={name} style={{ verticalAlign: "top", overflowWrap: "anywhere" }}>
              <Table.Th scope="row" c="dimmed" fw={400} w={160} pr="sm">
                {name}
              </Table.Th>
              <Table.Td>{value}</Table.Td>
            </Table.Tr>
          ))}
      </Table.Tbody>
    </Table>
  );
}
