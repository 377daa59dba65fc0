import { Button, Stack, Table, Text, UnstyledButton } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import { ClassName } from "@/components/ClassName";
import { text } from "@/text";
import { count, percent } from "@/text/format";

export type Spot = Schemas["SpotJson"];
type Props = { spots: readonly Spot[]; colourOf: (name: string) => string };

const words = text.augment.spots;
const MOST_ROWS = 200;

export function SpotCounts({ spots, colourOf }: Props) {
  return Object.entries(words.kinds).map(([kind, name]) => (
    <Text key={kind} size="sm" component="div">
      <ClassName
        name={`${name} ${count(spots.filter((spot) => spot.class === kind).length)}`}
        colour={colourOf(kind)}
      />
    </Text>
  ));
}

function csvUrl(spots: readonly Spot[]) {
  const rows = spots.map((spot) => [spot.class, ...spot.center, spot.radius, spot.attributes.contrast].join(","));
  return `data:text/csv,${encodeURIComponent(["class,x,y,radius,contrast", ...rows, ""].join("\r\n"))}`;
}

type TableProps = Props & { name: string; picked?: Spot; onPick: (spot?: Spot) => void };

/** The spots, strongest first. Picking one shows it from close by. */
export function SpotTable({ name, spots, colourOf, picked, onPick }: TableProps) {
  return (
    <Stack gap="xs" flex="1 1 300px" miw={0}>
      {spots.length > 0 && (
        <>
          <Table.ScrollContainer minWidth={280} maxHeight={420} type="native">
            <Table stickyHeader highlightOnHover verticalSpacing={4} horizontalSpacing={6}>
              <Table.Thead>
                <Table.Tr>
                  {Object.values(words.columns).map((title, column) => (
                    <Table.Th key={title} ta={column ? "right" : undefined}>
                      {title}
                    </Table.Th>
                  ))}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {spots.slice(0, MOST_ROWS).map((spot, index) => (
                  <Table.Tr
                    key={index}
                    bg={spot === picked ? "var(--mantine-primary-color-light)" : undefined}
                    style={{ cursor: "pointer" }}
                    onClick={() => onPick(spot === picked ? undefined : spot)}
                  >
                    <Table.Td>
                      <UnstyledButton fz="sm" aria-label={words.show(index + 1)} aria-pressed={spot === picked}>
                        <ClassName name={words.kinds[spot.class] ?? spot.class} colour={colourOf(spot.class)} />
                      </UnstyledButton>
                    </Table.Td>
                    {[...spot.center, spot.radius].map((value, column) => (
                      <Table.Td key={column} ta="right">
                        {value.toFixed(1)}
                      </Table.Td>
                    ))}
                    <Table.Td ta="right">{percent(spot.attributes.contrast)}</Table.Td>
                  </Table.Tr>
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
          <Button
            component="a"
            variant="default"
            href={csvUrl(spots)}
            download={`${name}-spots.csv`}
            leftSection={<IconDownload size={15} />}
          >
            {words.download}
          </Button>
        </>
      )}
      <Text size="sm" c="dimmed">
        {!spots.length ? words.none : spots.length > MOST_ROWS && words.strongest(MOST_ROWS)}
      </Text>
    </Stack>
  );
}
