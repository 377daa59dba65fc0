import { Table, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Facts } from "@/runs/Facts";
import { text } from "@/text";

const words = text.watch.part;

const rounded = (value: number) => value.toLocaleString(undefined, { maximumSignificantDigits: 3 });

function measure(mm: number | null, px: number | null, power = "") {
  if (px === null) return "–";
  return mm === null ? `${rounded(px)} px${power}` : `${rounded(mm)} mm${power}`;
}

/** What was measured and found in one view. */
export function Measurements({ view: { roundness, findings, counts } }: { view: Schemas["ViewResult"] }) {
  const unlisted = Object.values(counts).reduce((sum, count) => sum + count, 0) - findings.length;
  return (
    <>
      {roundness && (
        <Facts
          rows={[
            [words.deviation, words.against(rounded(roundness.deviation), rounded(roundness.max_deviation))],
            [words.std, words.against(rounded(roundness.std), rounded(roundness.max_std))],
          ]}
        />
      )}
      {findings.length > 0 && (
        <Table.ScrollContainer minWidth={280} maxHeight={300} type="native">
          <Table
            fz="xs"
            horizontalSpacing={3}
            verticalSpacing={4}
            data={{
              head: [words.finding, words.score, words.area, words.length, words.effect],
              body: findings.map((found) => [
                found.label,
                found.score?.toFixed(2) ?? "–",
                measure(found.area_mm2, found.area_px, "²"),
                measure(found.length_mm, found.length_px),
                found.rejects ? (
                  <b key="rejects">{words.effects.rejects}</b>
                ) : (
                  words.effects[found.defect ? "allowed" : "harmless"]
                ),
              ]),
            }}
          />
        </Table.ScrollContainer>
      )}
      {unlisted > 0 && <Text size="xs">{words.moreFindings(unlisted)}</Text>}
    </>
  );
}
