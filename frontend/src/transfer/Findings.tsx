import { Alert, Group, ScrollArea, Table, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";

type Props = { found: Schemas["Tally"]; read: Schemas["ReadReport"] };

export function Totals({ found, read }: Props) {
  const words = text.transfer.found;
  const splits = Object.entries(text.app.splits).filter(([split]) => found.splits[split]);
  const figures = {
    [words.images]: count(found.images),
    [words.marked]: count(found.images - found.good - found.unlabelled),
    [words.good]: count(found.good),
    [words.unlabelled]: count(found.unlabelled),
    [words.format]: Object.keys(read.formats)
      .map((name) => words.formats[name] ?? name)
      .join(", "),
    [splits.map(([, title]) => title).join(" / ")]: splits
      .map(([split]) => count(found.splits[split] ?? 0))
      .join(" / "),
    [words.grouped]: found.grouped ? count(found.grouped) : "",
  };
  return (
    <>
      <Group gap={40} style={{ rowGap: 12 }}>
        {Object.entries(figures).map(
          ([title, value]) =>
            value && (
              <div key={title}>
                <Text size="xs" c="dimmed">
                  {title}
                </Text>
                <Text size="lg" fw={600}>
                  {value}
                </Text>
              </div>
            ),
        )}
      </Group>
      {Object.entries(read.encodings).map(([encoding, file]) => (
        <Alert key={encoding} py="xs">
          {words.encoding(encoding, file)}
        </Alert>
      ))}
    </>
  );
}

export function Problems({ read }: Pick<Props, "read">) {
  const words = text.transfer.found;
  if (!read.problem_count) return null;
  return (
    <Panel
      title={words.problems(read.problem_count)}
      hint={words.problemsHint(read.problems.length, read.problem_count)}
    >
      <ScrollArea.Autosize mah={320} type="auto">
        <Table>
          <Table.Tbody>
            {read.problems.map(({ file, cause }, index) => (
              <Table.Tr key={index}>
                <Table.Td fw={500} w="35%" style={{ overflowWrap: "anywhere" }}>
                  {file}
                </Table.Td>
                <Table.Td>{cause}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </ScrollArea.Autosize>
    </Panel>
  );
}
