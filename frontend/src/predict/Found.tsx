import { Group, Stack, Switch, Table, Text, Title } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { useClasses } from "@/app/session";
import { frameRatio } from "@/augment/view";
import { ClassName } from "@/components/ClassName";
import { Overlay } from "@/components/Overlay";
import { useColours } from "@/data/useColours";
import type { Shape, Size, Tag } from "@/shapes/types";
import { text } from "@/text";

type Props = {
  src: string;
  name: string;
  size: Size;
  shapes: Shape[];
  tags: Tag[];
  anomaly_score?: number | null;
  heatMap?: string;
  children?: ReactNode;
};

const words = text.predict;
const LISTED = 12;

const sides = ({ bbox: [x0, y0, x1, y1] }: Shape) => `${Math.round(x1 - x0)} × ${Math.round(y1 - y0)} px`;

/** A picture with a model's findings, beside their list. Its children are further controls. */
export function Found({ src, name, size, shapes, tags, anomaly_score, heatMap, children }: Props) {
  const colourOf = useColours(useClasses());
  const [on, setOn] = useState({ heat: true, masks: anomaly_score == null, boxes: true, captions: true });
  const masks = shapes.filter(({ kind }) => kind !== "box");
  const boxes = shapes.map((shape): Shape => ({ ...shape, kind: "box" }));
  const rows = [...tags.map((tag) => [tag, ""] as const), ...shapes.map((shape) => [shape, sides(shape)] as const)];
  const toggle = (key: keyof typeof on, description?: string) => (
    <Switch
      label={words[key]}
      description={description}
      checked={on[key]}
      onChange={() => setOn({ ...on, [key]: !on[key] })}
    />
  );
  return (
    <Group align="flex-start" gap="lg">
      <Overlay
        src={src}
        alt={name}
        layer={heatMap && on.heat ? { src: heatMap, alt: words.heat } : undefined}
        size={size}
        shapes={on.boxes ? boxes : []}
        filled={on.masks ? masks : []}
        colourOf={colourOf}
        captions={on.captions}
        style={{ flex: "99 1 360px", aspectRatio: frameRatio(size), maxHeight: "62vh", minHeight: 240 }}
      />
      <Stack flex="1 1 320px" gap="sm" miw={0}>
        <Title order={2} role="status">
          {words.found(rows.length)}
        </Title>
        {anomaly_score != null && <Text fw={600}>{words.anomalyScore(anomaly_score)}</Text>}
        {children}
        {heatMap && toggle("heat", words.heatHint)}
        {shapes.length > 0 && (
          <Group gap="md">
            {masks.length > 0 && toggle("masks")}
            {toggle("boxes")}
            {on.boxes && toggle("captions")}
          </Group>
        )}
        {rows.length > 0 && (
          <Table verticalSpacing={4} horizontalSpacing={0} layout="fixed">
            <Table.Thead>
              <Table.Tr>
                {words.columns.map((title, place) => (
                  <Table.Th key={title} w={[undefined, 60, 110][place]}>
                    {title}
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {rows.slice(0, LISTED).map(([mark, extent], place) => (
                <Table.Tr key={place}>
                  <Table.Td>
                    <ClassName name={mark.class} colour={colourOf(mark.class)} />
                  </Table.Td>
                  <Table.Td>{mark.score?.toFixed(2)}</Table.Td>
                  <Table.Td>{extent}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        )}
        {rows.length > LISTED && (
          <Text size="sm" c="dimmed">
            {words.more(rows.length - LISTED)}
          </Text>
        )}
      </Stack>
    </Group>
  );
}
