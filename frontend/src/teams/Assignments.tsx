import { Button, Table, Text } from "@mantine/core";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { TextLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { count } from "@/text/format";
import { AssignButton } from "./AssignButton";
import { useAssign } from "./AssignDialog";

const STATES = ["open", "returned", "submitted", "approved"] as const;

export function Assignments() {
  const words = text.teams.assign;
  const { id, params } = useProject();
  const { people, pool, stages } = api.useSuspenseQuery("get", "/api/projects/{id}/assignments/", at(id)).data;
  const assign = useAssign();
  return (
    <Panel title={words.title} hint={words.hint} actions={<AssignButton disabled={!pool} />}>
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{text.teams.person}</Table.Th>
            {STATES.map((state) => (
              <Table.Th key={state} ta="right">
                {state === "open" ? words.toDo : text.teams.states[state]}
              </Table.Th>
            ))}
            <Table.Td w={80} />
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {people.map((person) => (
            <Table.Tr key={person.id}>
              <Table.Td>{person.name}</Table.Td>
              {STATES.map((review) => (
                <Table.Td key={review} ta="right">
                  {person[review] ? (
                    <TextLink to="/projects/$projectId/images" params={params} search={{ assignee: person.id, review }}>
                      {count(person[review])}
                    </TextLink>
                  ) : (
                    <Text inherit c="dimmed">
                      0
                    </Text>
                  )}
                </Table.Td>
              ))}
              <Table.Td ta="right">
                {person.open + person.returned > 0 && (
                  <Button
                    size="compact-xs"
                    variant="subtle"
                    title={words.freeHint}
                    onClick={() => assign.mutate({ ...at(id), body: { people: [], filters: { assignee: person.id } } })}
                  >
                    {words.free}
                  </Button>
                )}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {stages.labelled > 0 && (
        <Text size="sm">
          <TextLink to="/projects/$projectId/images" params={params} search={{ state: "labelled", review: "open" }}>
            {words.neverSubmitted(stages.labelled)}
          </TextLink>
        </Text>
      )}
    </Panel>
  );
}
