import { Badge, Group, Stack, Table, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { text } from "@/text";

const words = text.stations.preview;
const COLOURS = { pass: "teal", fail: "red", error: "orange" };
const LISTED = 8;

const figure = (value: number) => value.toLocaleString(undefined, { maximumSignificantDigits: value < 100 ? 3 : 6 });
const measure = (px: number | null, mm: number | null, power = "") =>
  [px !== null && `${figure(Math.round(px))} px${power}`, mm !== null && `${figure(mm)} mm${power}`]
    .filter(Boolean)
    .join(" · ");

export function VerdictBadge({ verdict }: { verdict: keyof typeof COLOURS }) {
  return <Badge color={COLOURS[verdict]}>{text.stations.verdicts[verdict]}</Badge>;
}

/** A view's verdict, with the measures that its limits are set by. */
export function ViewOutcome({ result }: { result: Schemas["ViewResult"] }) {
  const { roundness: round, findings } = result;
  const total = Object.values(result.counts).reduce((sum, number) => sum + number, 0);
  return (
    <Stack gap={6}>
      <Group gap="xs" role="status">
        <VerdictBadge verdict={result.verdict} />
        <Text size="sm" c="dimmed">
          {[...result.models, words.took(result.milliseconds)].join(" · ")}
        </Text>
      </Group>
      {result.reasons.map((reason, place) => (
        <Text key={place} size="sm">
          {reason.text}
        </Text>
      ))}
      {round && (
        <Text size="sm" c="dimmed">
          {words.roundness((2 * round.radius).toFixed(1), round.std.toFixed(2), round.deviation.toFixed(2))}
        </Text>
      )}
      {findings.length > 0 && (
        <Table verticalSpacing={3} horizontalSpacing={0}>
          <Table.Thead>
            <Table.Tr>
              {words.columns.map((title) => (
                <Table.Th key={title}>{title}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {findings.slice(0, LISTED).map((finding, place) => (
              <Table.Tr key={place} c={finding.defect ? undefined : "dimmed"}>
                <Table.Td>{finding.label}</Table.Td>
                <Table.Td>{finding.score?.toFixed(2)}</Table.Td>
                <Table.Td>{measure(finding.area_px, finding.area_mm2, "²")}</Table.Td>
                <Table.Td>{measure(finding.length_px, finding.length_mm)}</Table.Td>
                <Table.Td c="red">{finding.rejects && words.rejects}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
      {total > LISTED && (
        <Text size="sm" c="dimmed">
          {text.predict.more(total - LISTED)}
        </Text>
      )}
    </Stack>
  );
}
