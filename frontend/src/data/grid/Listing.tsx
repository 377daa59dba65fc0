import { Button, Checkbox, Group, Slider, Text } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { Grid, useTileSize } from "./Grid";

type Props = Omit<ComponentProps<typeof Grid>, "ids"> & {
  found: { data?: Schemas["IdList"]; error: unknown };
  counted: (count: number) => string;
  empty: ReactNode;
  /** What can be done with the selection. */
  children?: ReactNode;
};

/** A grid under a line with its count, which turns into the selection's actions. */
export function Listing({ found, counted, empty, children, ...grid }: Props) {
  const words = text.data.grid;
  const [tileSize, setTileSize] = useTileSize();
  if (!found.data) return found.error ? <Refusal error={found.error} /> : <Waiting />;
  const { ids, complete } = found.data;
  if (!ids.length) return empty;
  const { selection } = grid;
  const selected = selection?.chosen.length ?? 0;
  return (
    <>
      <Group gap="xs" mih={30} pl={5}>
        {selection && (
          <Checkbox
            size="xs"
            aria-label={words.selectAll}
            title={words.selectAll}
            checked={selected === ids.length}
            indeterminate={selected > 0 && selected < ids.length}
            onChange={selected === ids.length ? selection.clear : selection.selectAll}
          />
        )}
        <Text size="sm" fw={500} role="status" mr="xs">
          {selected ? words.selected(selected, ids.length) : counted(ids.length)}
        </Text>
        {!complete && (
          <Text size="sm" c="orange">
            {words.cutOff}
          </Text>
        )}
        {selected > 0 && children}
        {selected > 0 ? (
          <Button size="xs" variant="subtle" ml="auto" onClick={selection?.clear}>
            {words.unselect}
          </Button>
        ) : (
          <Slider
            {...{ min: 110, max: 350, step: 60, size: "xs", w: 100, ml: "auto", label: null }}
            thumbLabel={words.tileSize}
            title={words.tileSize}
            value={tileSize}
            onChange={setTileSize}
          />
        )}
      </Group>
      <Grid key={grid.list} ids={ids} {...grid} />
    </>
  );
}
