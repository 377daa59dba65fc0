import { ActionIcon, Alert, Button, Menu, Table, TextInput } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { IconDots, IconPlus, IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import { AccountTokens } from "@/account/AccountTokens";
import { api, at, type Schemas } from "@/api/client";
import { useUser } from "@/app/session";
import { Page, Panel } from "@/components/Page";
import { Failure, Waiting } from "@/components/Status";
import { text } from "@/text";
import { moment } from "@/text/format";
import { NewAccount, NewPassword } from "./AccountDialogs";
import { AccountName } from "./AccountName";
import { Confirm } from "./Confirm";
import { useAccounts } from "./useAccounts";

const words = text.teams.accounts;
const SEARCH_FROM = 12;

function AccountRow({ account }: { account: Schemas["Account"] }) {
  const { name, admin, active, last_login: lastLogin, sole_owner_of: owned } = account;
  const [dialog, setDialog] = useState<"password" | "tokens" | "deactivate" | null>(null);
  const close = () => setDialog(null);
  const leave = account.id === useUser().id ? { meta: { quiet: true }, onSuccess: () => location.assign("/") } : {};
  const { mutate } = api.useMutation("patch", "/api/accounts/{id}/", leave);
  const change = (body: Schemas["PatchedAccountChangeRequest"]) => mutate({ ...at(account.id), body });
  return (
    <Table.Tr>
      <Table.Td>
        <AccountName {...account} />
      </Table.Td>
      <Table.Td c="dimmed">{lastLogin ? moment(lastLogin) : words.never}</Table.Td>
      <Table.Td ta="right">
        <Menu position="bottom-end">
          <Menu.Target>
            <ActionIcon variant="subtle" color="gray" aria-label={words.actionsFor(name)}>
              <IconDots size={16} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item onClick={() => setDialog("password")}>{words.setPassword}</Menu.Item>
            <Menu.Item onClick={() => setDialog("tokens")}>{text.account.tokens.title}</Menu.Item>
            <Menu.Item onClick={() => change({ admin: !admin })}>{admin ? words.demote : words.promote}</Menu.Item>
            {active ? (
              <Menu.Item color="red" onClick={() => setDialog("deactivate")}>
                {words.deactivate}
              </Menu.Item>
            ) : (
              <Menu.Item onClick={() => change({ active: true })}>{words.activate}</Menu.Item>
            )}
          </Menu.Dropdown>
        </Menu>
        {dialog === "password" && <NewPassword account={account} onClose={close} />}
        {dialog === "tokens" && <AccountTokens account={account} onClose={close} />}
        {dialog === "deactivate" && (
          <Confirm
            title={words.deactivateTitle(name)}
            hint={words.deactivateHint}
            action={words.deactivate}
            onConfirm={() => change({ active: false, leave_ownerless: owned.length > 0 })}
            onClose={close}
          >
            {owned.length > 0 && <Alert color="orange">{words.soleOwner(owned)}</Alert>}
          </Confirm>
        )}
      </Table.Td>
    </Table.Tr>
  );
}

export default function AccountsPage() {
  const { data: accounts, error } = useAccounts();
  const [creating, dialog] = useDisclosure();
  const [part, setPart] = useInputState("");
  if (!accounts) return error ? <Failure error={error} /> : <Waiting />;
  const button = (
    <Button leftSection={<IconPlus size={16} />} onClick={dialog.open}>
      {words.create}
    </Button>
  );
  return (
    <Page title={words.title} hint={words.hint} actions={button} width="narrow">
      <Panel>
        {accounts.length >= SEARCH_FROM && (
          <TextInput
            aria-label={words.find}
            placeholder={words.find}
            leftSection={<IconSearch size={15} />}
            value={part}
            onChange={setPart}
          />
        )}
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>{text.app.login.name}</Table.Th>
              <Table.Th>{words.lastLogin}</Table.Th>
              <Table.Td />
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {accounts
              .filter(({ name }) => name.toLowerCase().includes(part.trim().toLowerCase()))
              .map((account) => (
                <AccountRow key={account.id} account={account} />
              ))}
          </Table.Tbody>
        </Table>
      </Panel>
      {creating && <NewAccount onClose={dialog.close} />}
    </Page>
  );
}
