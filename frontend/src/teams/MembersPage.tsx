import { Autocomplete, Button, Group, NativeSelect, Table, Text } from "@mantine/core";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject, useUser } from "@/app/session";
import { Form } from "@/components/Form";
import { TextLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { AccountName } from "./AccountName";
import { Confirm } from "./Confirm";
import { RolesTable } from "./RolesTable";
import { useAccounts } from "./useAccounts";

type Member = Schemas["Member"];
type Role = Member["role"];

const words = text.teams.members;
const ROLES = Object.entries(text.teams.roles).map(([value, label]) => ({ value, label }));

function AddMember({ members }: { members: readonly Member[] }) {
  const [{ id }, { admin }] = [useProject(), useUser()];
  const [name, setName] = useState("");
  const others = useAccounts().data?.filter(({ id, active }) => active && !members.some(({ user }) => user === id));
  const add = api.useMutation("post", "/api/projects/{id}/members/", {
    meta: { ownError: true },
    onSuccess: () => setName(""),
  });
  return (
    <Form onSubmit={(field) => add.mutate({ ...at(id), body: { name, role: field("role") as Role } })}>
      <Group align="flex-end">
        <Autocomplete
          label={words.name}
          data={others?.map((account) => account.name)}
          limit={8}
          value={name}
          onChange={setName}
          flex={1}
        />
        <NativeSelect name="role" label={words.role} data={ROLES} w={140} />
        <Button type="submit" disabled={!name.trim()} loading={add.isPending}>
          {words.add}
        </Button>
      </Group>
      <Text size="xs" c="dimmed" my={6}>
        {words.needsAccount} {admin && <TextLink to="/accounts">{text.teams.accounts.title}</TextLink>}
      </Text>
      <Refusal error={add.error} />
    </Form>
  );
}

function MemberRow({ member }: { member: Member }) {
  const { can } = useProject();
  const user = useUser();
  // Those who change their own role may no longer see this page.
  const risky = member.user === user.id && !user.admin;
  const leave = risky ? { meta: { quiet: true }, onSuccess: () => location.assign("/") } : {};
  const [asking, ask] = useState<Role | "remove" | null>(null);
  const change = api.useMutation("put", "/api/members/{id}/", leave);
  const remove = api.useMutation("delete", "/api/members/{id}/", leave);
  const setRole = (role: Role) => change.mutate({ ...at(member.id), body: { role } });
  return (
    <Table.Tr>
      <Table.Td>
        <AccountName {...member} />
      </Table.Td>
      <Table.Td w={160}>
        {can("manage_project") ? (
          <NativeSelect
            aria-label={words.roleOf(member.name)}
            size="xs"
            data={ROLES}
            value={member.role}
            onChange={(event) => (risky ? ask : setRole)(event.currentTarget.value as Role)}
          />
        ) : (
          text.teams.roles[member.role]
        )}
      </Table.Td>
      {can("manage_project") && (
        <Table.Td ta="right" w={100}>
          <Button size="compact-sm" variant="subtle" color="red" onClick={() => ask("remove")}>
            {words.remove}
          </Button>
          {asking && (
            <Confirm
              {...(asking === "remove"
                ? { title: words.removeTitle(member.name), hint: words.removeHint, action: words.remove }
                : { title: words.stepDownTitle, hint: words.stepDownHint, action: words.stepDown })}
              onConfirm={() => (asking === "remove" ? remove.mutate(at(member.id)) : setRole(asking))}
              onClose={() => ask(null)}
            />
          )}
        </Table.Td>
      )}
    </Table.Tr>
  );
}

export default function MembersPage() {
  const { id, can } = useProject();
  const members = api.useSuspenseQuery("get", "/api/projects/{id}/members/", at(id)).data;
  return (
    <Page title={words.title} hint={words.hint} width="narrow">
      <Panel>
        {can("manage_project") && <AddMember members={members} />}
        {members.length ? (
          <Table>
            <Table.Tbody>
              {members.map((member) => (
                <MemberRow key={member.id} member={member} />
              ))}
            </Table.Tbody>
          </Table>
        ) : (
          <Text size="sm" c="dimmed">
            {words.none}
          </Text>
        )}
      </Panel>
      <RolesTable />
    </Page>
  );
}
