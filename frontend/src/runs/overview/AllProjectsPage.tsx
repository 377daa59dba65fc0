import { Group, Paper, Table, Text } from "@mantine/core";
import { IconGauge } from "@tabler/icons-react";
import { api, type Schemas } from "@/api/client";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Page } from "@/components/Page";
import { GeneratedBadge } from "@/projects/GeneratedBadge";
import { text } from "@/text";
import { points, Score } from "../Figures";
import { Labelling } from "./Labelling";

const words = text.runs.overview;

function Row({ id, name, generated, labelling, production, next_step, candidates, active_runs }: Schemas["Standing"]) {
  const params = { projectId: id };
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="xs">
          <TextLink to="/projects/$projectId/overview" params={params} fw={600}>
            {name}
          </TextLink>
          {generated && <GeneratedBadge />}
        </Group>
      </Table.Td>
      <Table.Td w={300} pr="xl">
        <Labelling {...labelling} />
      </Table.Td>
      <Table.Td c="dimmed">
        {production ? (
          <TextLink to="/projects/$projectId/models/$modelId" params={{ ...params, modelId: production.id }}>
            {production.label}
          </TextLink>
        ) : (
          next_step && words.next(words.steps[next_step].title)
        )}
      </Table.Td>
      <Table.Td>
        <Score figures={production?.figures} />
      </Table.Td>
      <Table.Td>{production?.weakest && `${production.weakest.name} ${points(production.weakest.value)}`}</Table.Td>
      <Table.Td>
        <Text size="sm">{candidates > 0 && words.candidates(candidates)}</Text>
        <Text size="sm">{active_runs > 0 && words.activeRuns(active_runs)}</Text>
      </Table.Td>
    </Table.Tr>
  );
}

export default function AllProjectsPage() {
  const { results } = api.useSuspenseQuery("get", "/api/overview/").data;
  return (
    <Page title={words.title} hint={words.all.hint}>
      {results.length === 0 ? (
        <EmptyState icon={IconGauge} {...words.all.none} />
      ) : (
        <Paper withBorder px="xs">
          <Table.ScrollContainer minWidth={900} type="native">
            <Table verticalSpacing="sm">
              <Table.Thead>
                <Table.Tr>
                  {words.all.columns.map((title) => (
                    <Table.Th key={title}>{title}</Table.Th>
                  ))}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {results.map((standing) => (
                  <Row key={standing.id} {...standing} />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
        </Paper>
      )}
    </Page>
  );
}
