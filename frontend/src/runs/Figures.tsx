import { Box, Table, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { PART_RATES, type Focus } from "@/compare/state";
import { ClassName } from "@/components/ClassName";
import { TextLink } from "@/components/links";
import { text } from "@/text";

export type Figures = Schemas["ModelFigures"];
type Estimate = Figures["mean"];

const words = text.runs.figures;

export const points = (value?: number | null) =>
  value == null
    ? words.noData
    : (100 * value).toLocaleString(undefined, { minimumFractionDigits: 1, maximumFractionDigits: 1 });

export const metricName = ({ metric, box_ap }: Figures) =>
  box_ap?.box_ap50 ? words.maskAp : (words.metrics[metric] ?? metric);

export const basis = (figures: Figures) =>
  words.basis(metricName(figures), figures.images, figures.split, figures.version);

/** The mean over classes, for a table's cell. */
export function Score({ figures }: { figures?: Figures | null }) {
  if (!figures) return null;
  return (
    <span title={basis(figures)} style={{ whiteSpace: "nowrap" }}>
      {points(figures.mean.value)}{" "}
      <Text span size="xs" c="dimmed">
        {metricName(figures)} {figures.split !== "test" && words.on(figures.split)}
      </Text>
    </span>
  );
}

/** A bar from 0 to 1, with the interval as a line across its end. */
function Bar({ estimate: { value, low, high }, colour }: { estimate: Estimate; colour: string }) {
  const span = (from: number, to: number) => ({ left: `${100 * from}%`, w: `${100 * (to - from)}%` });
  return (
    <Box pos="relative" h={12} bdrs={3} bg="var(--mantine-color-default-hover)" aria-hidden>
      <Box pos="absolute" h={12} bdrs={3} bg={colour} opacity={0.75} {...span(0, value ?? 0)} />
      <Box pos="absolute" h={2} top={5} bg="var(--mantine-color-text)" {...span(low ?? 0, high ?? 0)} />
    </Box>
  );
}

/** One model's figure for each of today's classes. Each opens the images behind it. */
export function ClassFigures({ model, figures }: { model: number; figures: Figures }) {
  const { params } = useProject();
  const passOrFail = figures.metric === "auroc";
  const classes = useClasses().filter(({ defect }) => defect || !passOrFail);
  const rows = [
    ...classes.map(({ id, name, colour }) => ({ id, name, colour, estimate: figures.classes[id] })),
    { id: 0, name: passOrFail ? words.anyDefect : words.mean, colour: undefined, estimate: figures.mean },
  ];
  const boxes = figures.box_ap?.box_ap50;
  const beside = boxes
    ? [
        { title: words.maskIou, values: figures.mask_iou },
        { title: words.boxAp, values: boxes },
      ]
    : [];
  const search = { models: [model], version: figures.version, split: figures.split };
  const cells = (estimate: Estimate | undefined, focus: Omit<Focus, "model">, colour = "gray.6") => (
    <>
      <Table.Td ta="right">
        {estimate?.value == null ? (
          <Text span inherit c="dimmed" fw={400}>
            {words.noData}
          </Text>
        ) : (
          <TextLink
            to="/projects/$projectId/compare"
            params={params}
            search={{ ...search, focus: { model, ...focus } }}
          >
            {points(estimate.value)}
          </TextLink>
        )}
      </Table.Td>
      <Table.Td>{estimate?.value != null && <Bar estimate={estimate} colour={colour} />}</Table.Td>
      <Table.Td ta="right" c="dimmed" fw={400}>
        {estimate?.low != null && words.range(points(estimate.low), points(estimate.high))}
      </Table.Td>
    </>
  );
  return (
    <Table verticalSpacing={6} layout="fixed">
      {figures.merged_since && (
        <Table.Caption>
          {words.mergedSince}{" "}
          <TextLink to="/projects/$projectId/compare" params={params} search={search}>
            {words.evaluateAgain}
          </TextLink>
        </Table.Caption>
      )}
      {passOrFail && figures.parts?.escapes?.value == null && <Table.Caption>{words.onlyGood}</Table.Caption>}
      <Table.Thead>
        <Table.Tr>
          <Table.Th w="30%">{words.class}</Table.Th>
          <Table.Th w={boxes ? 100 : 76} ta="right">
            {metricName(figures)}
          </Table.Th>
          <Table.Td />
          <Table.Th w={112} ta="right">
            {words.interval}
          </Table.Th>
          {beside.map(({ title }) => (
            <Table.Th key={title} w={90} ta="right">
              {title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map(({ id, name, colour, estimate }) => (
          <Table.Tr key={id} fw={colour ? undefined : 600}>
            <Table.Td>{colour ? <ClassName name={name} colour={colour} /> : name}</Table.Td>
            {cells(estimate, { involving: id || undefined }, colour)}
            {beside.map(({ title, values }) => (
              <Table.Td key={title} ta="right">
                {points(values?.[id])}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
        {passOrFail && (
          <>
            <Table.Tr>
              <Table.Th colSpan={4} pt="lg">
                {words.atThreshold}
              </Table.Th>
            </Table.Tr>
            {PART_RATES.map((part) => (
              <Table.Tr key={part}>
                <Table.Td title={text.compare.parts[part].hint}>{text.compare.parts[part].name}</Table.Td>
                {cells(figures.parts?.[part], { part }, "orange.6")}
              </Table.Tr>
            ))}
          </>
        )}
      </Table.Tbody>
    </Table>
  );
}
