import { Table } from "@mantine/core";
import { ClassName } from "@/components/ClassName";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";
import { SubjectChoice } from "./Choices";
import { EvidenceLink } from "./Figure";
import { ModelTable } from "./ModelTable";
import { subjectOf, useCompareState, type Comparison, type Focus, type Model } from "./state";

const words = text.compare;
const NOTHING = { id: 0, name: "", colour: undefined };
const NEEDS_A_PLACE = ["misplaced", "duplicate"];

export function ErrorsTab({ comparison }: { comparison: Comparison }) {
  const rows = Object.entries(words.outcomes)
    .filter(([outcome]) => comparison.task !== "classification" || !NEEDS_A_PLACE.includes(outcome))
    .map(([outcome, about]) => ({
      ...about,
      cell: (model: Model) => (
        <Table.Td p={0}>
          <EvidenceLink focus={{ model: model.id, outcome: outcome as Focus["outcome"] }}>
            {count(model.outcomes[outcome] ?? 0)}
          </EvidenceLink>
        </Table.Td>
      ),
    }));
  return (
    <>
      <Panel {...words.confusion} actions={<SubjectChoice comparison={comparison} />}>
        <Confusion comparison={comparison} model={subjectOf(comparison, useCompareState().state)} />
      </Panel>
      <Panel {...words.errorTypes}>
        <ModelTable comparison={comparison} rows={rows} />
      </Panel>
    </>
  );
}

function Confusion({ comparison: { classes }, model }: { comparison: Comparison; model: Model }) {
  const counts = new Map(model.confusion.map(([actual, predicted, total]) => [`${actual} ${predicted}`, total]));
  const used = new Set(model.confusion.flatMap(([actual, predicted]) => [actual, predicted]));
  const sides = [...classes, NOTHING]
    .map((side, index) => ({ ...side, index }))
    .filter(({ id, index }) => !id || used.has(index));
  const most = model.confusion.reduce((highest, [, , total]) => Math.max(highest, total), 1);
  return (
    <Table.ScrollContainer minWidth={180 + 84 * sides.length} type="native" maw={200 + 150 * sides.length}>
      <Table className="by-model confusion" layout="fixed" withColumnBorders>
        <Table.Thead>
          <Table.Tr>
            <Table.Td w={180} c="dimmed" fz="xs">
              {words.corner}
            </Table.Td>
            {sides.map(({ id, name }) => (
              <Table.Th key={id} ta="center" style={{ overflowWrap: "anywhere" }}>
                {id ? name : words.missed}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {sides.map((actual) => (
            <Table.Tr key={actual.id}>
              <Table.Th scope="row">{actual.id ? <ClassName {...actual} /> : words.falseAlarms}</Table.Th>
              {sides.map((predicted) => {
                const total = counts.get(`${actual.index} ${predicted.index}`);
                if (!total) return <Table.Td key={predicted.id} />;
                const [hue, depth] = [actual === predicted ? "teal" : "orange", 8 + 45 * Math.sqrt(total / most)];
                return (
                  <Table.Td
                    key={predicted.id}
                    p={0}
                    bg={`color-mix(in srgb, var(--mantine-color-${hue}-6) ${depth}%, transparent)`}
                  >
                    <EvidenceLink
                      focus={{ model: model.id, actual: actual.id, predicted: predicted.id }}
                      label={`${words.cell(actual.name, predicted.name)}: ${total}`}
                    >
                      {count(total)}
                    </EvidenceLink>
                  </Table.Td>
                );
              })}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}
