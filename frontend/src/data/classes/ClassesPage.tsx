import { ActionIcon, Badge, Button, Group, Menu, Paper, Table, Text } from "@mantine/core";
import { useInViewport } from "@mantine/hooks";
import { IconDots, IconPlus, IconTags } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { ClassName } from "@/components/ClassName";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Overlay } from "@/components/Overlay";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";
import { total } from "../total";
import { editorLink } from "../useFiltered";
import { EditDialog, MergeDialog, RemoveDialog, type LabelClass } from "./ClassDialogs";

const words = text.data.classes;
const EXAMPLES = 5;

type Task = { kind: "edit"; row?: LabelClass } | { kind: "merge" | "remove"; row: LabelClass };

export default function ClassesPage() {
  const project = useProject();
  const classes = useClasses();
  const usage = api.useQuery("get", "/api/projects/{id}/statistics/", at(project.id)).data?.classes;
  const [task, setTask] = useState<Task>();
  const onClose = () => setTask(undefined);
  const add = project.can("manage_data") && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setTask({ kind: "edit" })}>
      {words.add}
    </Button>
  );
  return (
    <Page title={words.title} hint={add && words.hint} actions={classes.length > 0 && add}>
      {classes.length === 0 ? (
        <EmptyState icon={IconTags} {...words.none}>
          {add}
        </EmptyState>
      ) : (
        <Paper withBorder>
          <Table.ScrollContainer minWidth={760} type="native">
            <Table horizontalSpacing="md" layout="fixed">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>{words.name}</Table.Th>
                  <Table.Th w={340}>{words.examples}</Table.Th>
                  <Table.Th w={96} ta="right">
                    {words.images}
                  </Table.Th>
                  <Table.Th w={96} ta="right">
                    {words.marks}
                  </Table.Th>
                  {add && <Table.Th w={130} />}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {classes.map((row) => (
                  <Row key={row.id} row={row} usage={usage?.find(({ id }) => id === row.id)} onTask={setTask} />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
        </Paper>
      )}
      {task?.kind === "edit" && <EditDialog row={task.row} onClose={onClose} />}
      {task?.kind === "merge" && <MergeDialog row={task.row} onClose={onClose} />}
      {task?.kind === "remove" && <RemoveDialog row={task.row} onClose={onClose} />}
    </Page>
  );
}

type RowProps = { row: LabelClass; usage?: Schemas["ClassStatistics"]; onTask: (task: Task) => void };

function Row({ row, usage, onTask }: RowProps) {
  const { id, can, params } = useProject();
  const { ref, inViewport } = useInViewport();
  const asked = { params: { path: { id }, query: { class_id: row.id, limit: EXAMPLES } } };
  const examples = api.useQuery("get", "/api/projects/{id}/class-examples/", asked, { enabled: inViewport }).data
    ?.results;
  const search = { class: row.name };
  return (
    <Table.Tr ref={ref}>
      <Table.Td>
        <Group gap="xs" fw={500}>
          <ClassName {...row} />
          {!row.defect && <Badge color="gray">{words.harmless}</Badge>}
        </Group>
        <Text size="sm" c="dimmed" lineClamp={2} title={row.description}>
          {row.description}
        </Text>
      </Table.Td>
      <Table.Td>
        <Group gap={6} h={56} wrap="nowrap">
          {examples?.map((card) => (
            <Link key={card.id} {...editorLink(id, card, search)} title={card.name}>
              <Overlay {...card} src={card.picture} alt={card.name} colourOf={() => row.colour} style={{ width: 56 }} />
            </Link>
          ))}
        </Group>
      </Table.Td>
      <Table.Td ta="right">
        <TextLink to="/projects/$projectId/images" params={params} search={search}>
          {usage && count(total(usage.images))}
        </TextLink>
      </Table.Td>
      <Table.Td ta="right">
        <TextLink to="/projects/$projectId/defects" params={params} search={search}>
          {usage && count(total(usage.kinds))}
        </TextLink>
      </Table.Td>
      {can("manage_data") && (
        <Table.Td>
          <Group gap={4} justify="flex-end" wrap="nowrap">
            <Button size="xs" variant="default" onClick={() => onTask({ kind: "edit", row })}>
              {words.edit}
            </Button>
            <Menu position="bottom-end" shadow="md">
              <Menu.Target>
                <ActionIcon variant="subtle" color="gray" aria-label={words.menu(row.name)}>
                  <IconDots size={16} />
                </ActionIcon>
              </Menu.Target>
              <Menu.Dropdown>
                <Menu.Item onClick={() => onTask({ kind: "merge", row })}>{words.merge.action}</Menu.Item>
                <Menu.Item color="red" onClick={() => onTask({ kind: "remove", row })}>
                  {words.remove.action}
                </Menu.Item>
              </Menu.Dropdown>
            </Menu>
          </Group>
        </Table.Td>
      )}
    </Table.Tr>
  );
}
