import { Table } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import { api } from "@/api/client";
import type { Action } from "@/app/session";
import { Panel } from "@/components/Page";
import { text } from "@/text";

const ACTIONS: Record<Action, string> = text.teams.actions;

/** The server's own table of permissions. */
export function RolesTable() {
  const words = text.teams.members;
  const roles = api.useSuspenseQuery("get", "/api/roles/").data;
  return (
    <Panel title={words.rolesTitle}>
      <Table.ScrollContainer minWidth={640} type="native">
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Td />
              {roles.map(({ role }) => (
                <Table.Th key={role} ta="center">
                  {text.teams.roles[role]}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {Object.entries(ACTIONS).map(([action, meaning]) => (
              <Table.Tr key={action}>
                <Table.Td>{meaning}</Table.Td>
                {roles.map(({ role, may }) => (
                  <Table.Td key={role} ta="center" c="teal" lh={0}>
                    {may.includes(action as Action) && <IconCheck size={17} role="img" aria-label={words.allowed} />}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Panel>
  );
}
