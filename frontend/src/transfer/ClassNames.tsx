import { Autocomplete, Table } from "@mantine/core";
import { ClassName } from "@/components/ClassName";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";

type Props = {
  counts: Record<string, number>;
  unnamed: number;
  renamed: Map<string, string>;
  nameOf: (name: string) => string;
  onChange: (renamed: Map<string, string>) => void;
  colourOf: (name: string) => string;
  suggestions: string[];
};

export function ClassNames({ counts, unnamed, renamed, nameOf, onChange, colourOf, suggestions }: Props) {
  const words = text.transfer.classes;
  const rows = Object.entries(counts).sort(([a], [b]) => a.localeCompare(b, undefined, { numeric: true }));
  if (!rows.length) return null;
  const choices = [...new Set(suggestions)];
  return (
    <Panel title={words.title} hint={unnamed ? words.unnamedHint(unnamed) : words.hint}>
      <Table verticalSpacing={5} layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{words.inFiles}</Table.Th>
            <Table.Th ta="right" w={76}>
              {words.count}
            </Table.Th>
            <Table.Th>{words.importAs}</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map(([name, total]) => (
            <Table.Tr key={name}>
              <Table.Td>
                <ClassName name={name} colour={colourOf(name)} />
              </Table.Td>
              <Table.Td ta="right">{count(total)}</Table.Td>
              <Table.Td>
                <Autocomplete
                  size="xs"
                  aria-label={words.newName(name)}
                  placeholder={nameOf(name)}
                  data={choices}
                  limit={30}
                  maxLength={200}
                  value={renamed.get(name) ?? ""}
                  onChange={(value) => onChange(new Map(renamed).set(name, value))}
                />
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}
