import { Alert, Button, Code, Group, PasswordInput, Table, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { api, at } from "@/api/client";
import { Form } from "@/components/Form";
import { Page, Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { moment } from "@/text/format";

function Password() {
  const words = text.account.password;
  const change = api.useMutation("post", "/api/password/", {
    meta: { ownError: true },
    onSuccess: () => notifications.show({ message: words.changed }),
  });
  return (
    <Panel title={words.title}>
      <Form
        onSubmit={(field, form) =>
          change.mutate({ body: { current: field("current"), new: field("new") } }, { onSuccess: () => form.reset() })
        }
      >
        <Group align="flex-end">
          <PasswordInput name="current" label={words.current} autoComplete="current-password" flex={1} />
          <PasswordInput name="new" label={words.next} autoComplete="new-password" flex={1} />
          <Button type="submit" variant="default" loading={change.isPending}>
            {words.change}
          </Button>
        </Group>
      </Form>
      <Refusal error={change.error} />
    </Panel>
  );
}

function Tokens() {
  const words = text.account.tokens;
  const tokens = api.useSuspenseQuery("get", "/api/tokens/", { params: { query: { limit: 1000 } } }).data.results;
  const make = api.useMutation("post", "/api/tokens/");
  const revoke = api.useMutation("delete", "/api/tokens/{id}/", { onSuccess: () => make.reset() });
  return (
    <Panel title={words.title} hint={words.hint}>
      <Form
        onSubmit={(field, form) => make.mutate({ body: { name: field("name") } }, { onSuccess: () => form.reset() })}
      >
        <Group align="flex-end">
          <TextInput name="name" label={words.name} maxLength={100} flex={1} />
          <Button type="submit" variant="default">
            {words.make}
          </Button>
        </Group>
      </Form>
      {make.data && (
        <Alert title={words.once}>
          <Code style={{ userSelect: "all" }}>{make.data.token}</Code>
        </Alert>
      )}
      <Table>
        <Table.Tbody>
          {tokens.map((token) => (
            <Table.Tr key={token.id}>
              <Table.Td>{token.name}</Table.Td>
              <Table.Td c="dimmed">{moment(token.created)}</Table.Td>
              <Table.Td ta="right">
                <Button size="compact-sm" variant="subtle" color="red" onClick={() => revoke.mutate(at(token.id))}>
                  {words.revoke}
                </Button>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}

export default function AccountPage() {
  return (
    <Page title={text.account.title} width="narrow">
      <Password />
      <Tokens />
    </Page>
  );
}
