import { Table } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Panel } from "@/components/Page";
import { text } from "@/text";

const words = text.runs.train.forecast;

/** The runs of a sweep or a preset, each with its time. */
export function RunTimes({ runs }: { runs: Schemas["RunForecast"][] }) {
  return (
    <Panel title={words.title} hint={words.hint}>
      <Table verticalSpacing={6}>
        <Table.Thead>
          <Table.Tr>
            {words.columns.map((title, index) => (
              <Table.Th key={title} ta={index > 2 ? "right" : undefined}>
                {title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {runs.map((run, index) => (
            <Table.Tr key={index}>
              <Table.Td>{run.name}</Table.Td>
              <Table.Td c="dimmed">{run.recipe}</Table.Td>
              <Table.Td c="dimmed">{run.backbone}</Table.Td>
              <Table.Td ta="right">{run.epochs !== null && words.epochs(run.epochs)}</Table.Td>
              <Table.Td ta="right">{words.roughly(run.seconds)}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}
