import "./compare.css";

import { Table, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { text } from "@/text";
import { useCompareState, type Focus } from "./state";

type Estimate = { value: number | null; low?: number | null; high?: number | null };

const ONE_DECIMAL = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
const [plain, signed] = [
  new Intl.NumberFormat(undefined, ONE_DECIMAL),
  new Intl.NumberFormat(undefined, { ...ONE_DECIMAL, signDisplay: "exceptZero" }),
];

/** A share, out of 100. */
export const points = (share: number, format = plain) => format.format(100 * share).replace("-", "−");

export const span = ({ low, high }: Estimate) =>
  low == null || high == null ? "" : text.compare.span(points(low), points(high));

type LinkProps = { focus: Focus; title?: string; label?: string; children: ReactNode };

/** Opens the images behind a number. */
export function EvidenceLink({ focus, label, ...rest }: LinkProps) {
  const { linkTo } = useCompareState();
  return (
    <Link {...linkTo({ focus, image: undefined })} preload={false} className="figure" aria-label={label} {...rest} />
  );
}

type Props = {
  figure?: Estimate;
  difference?: Schemas["Difference"];
  focus: Focus;
  unit?: string;
  colSpan?: number;
  /** Show an unclear difference too. */
  everyGap?: boolean;
};

/** A table's cell with a figure, its interval, and any clear difference from the baseline. */
export function FigureCell({ figure, difference, focus, unit = "", colSpan, everyGap }: Props) {
  const words = text.compare;
  if (figure?.value == null) {
    return (
      <Table.Td ta="right" c="dimmed" colSpan={colSpan}>
        {words.noData}
      </Table.Td>
    );
  }
  const gap = difference?.value == null ? undefined : { ...difference, text: points(difference.value, signed) };
  return (
    <Table.Td p={0} colSpan={colSpan} data-verdict={gap?.verdict}>
      <EvidenceLink focus={focus} title={gap && words.against(gap.text, span(gap), words.verdicts[gap.verdict])}>
        {gap && (everyGap || gap.verdict !== "unclear") && (
          <span className="gap">
            {gap.text} {gap.verdict !== "unclear" && words.clearly[gap.verdict]}
          </span>
        )}
        {points(figure.value) + unit}
        <Text size="xs" c="dimmed">
          {span(figure)}
        </Text>
      </EvidenceLink>
    </Table.Td>
  );
}
