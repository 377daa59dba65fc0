import { ColorSwatch, Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useProject } from "@/app/session";
import { ClassName } from "@/components/ClassName";
import { TextLink } from "@/components/links";
import { text } from "@/text";
import { colourOfModel } from "./colours";
import { FigureCell } from "./Figure";
import type { Comparison, Model } from "./state";

export type Row = { name: ReactNode; hint?: string; bold?: boolean; cell: (model: Model) => ReactNode };

/** A column for each model. A row's `cell` gives a whole table cell. */
export function ModelTable({ comparison: { models, baseline }, rows }: { comparison: Comparison; rows: Row[] }) {
  const { params } = useProject();
  return (
    <Table.ScrollContainer minWidth={0} type="native" maw={320 + 220 * models.length}>
      <Table className="by-model">
        <Table.Thead>
          <Table.Tr>
            <Table.Td />
            {models.map((model, index) => (
              <Table.Th
                key={model.id}
                w={`${100 / (models.length + 1.5)}%`}
                ta="right"
                style={{ verticalAlign: "top" }}
              >
                <ColorSwatch color={colourOfModel(index)} size={9} withShadow={false} display="inline-block" mr={6} />
                <TextLink
                  to="/projects/$projectId/models/$modelId"
                  params={{ ...params, modelId: model.id }}
                  c="inherit"
                >
                  {model.name}
                </TextLink>
                <Text size="xs" c="dimmed">
                  {text.compare.roles(
                    model.id === baseline && models.length > 1,
                    model.stage === "production",
                    model.imported,
                  )}
                </Text>
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map(({ name, hint, bold, cell }, index) => (
            <Table.Tr key={index} fw={bold ? 600 : undefined}>
              <Table.Th scope="row" fw="inherit" py={5}>
                {name}
                <Text size="xs" c="dimmed">
                  {hint}
                </Text>
              </Table.Th>
              {models.map((model) => (
                <Cell key={model.id}>{cell(model)}</Cell>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

function Cell({ children }: { children: ReactNode }) {
  return typeof children === "string" ? <Table.Td ta="right">{children}</Table.Td> : children;
}

export function ClassTable({ comparison }: { comparison: Comparison }) {
  const { classes, metric } = comparison;
  const cell = (index: number, involving?: number) => (model: Model) => (
    <FigureCell
      figure={model.figures[metric]?.[index]}
      difference={model.differences[index]}
      everyGap={comparison.models.length === 2}
      focus={{ model: model.id, involving }}
    />
  );
  const rows = classes.map(({ id, name, colour, examples }, index) => ({
    name: <ClassName name={name} colour={colour} />,
    hint: text.compare.examples(examples),
    cell: cell(index, id),
  }));
  const mean = { name: text.compare.allClasses, bold: true, cell: cell(classes.length) };
  return <ModelTable comparison={comparison} rows={[...rows, mean]} />;
}
