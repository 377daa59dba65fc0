import { Button, Group, PasswordInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { api, at } from "@/api/client";
import { Form } from "@/components/Form";
import { Page, Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { TokenList } from "./TokenList";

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
  const revoke = api.useMutation("delete", "/api/tokens/{id}/");
  return (
    <Panel title={words.title} hint={words.hint}>
      <TokenList
        tokens={tokens}
        made={make.data}
        onMake={(name, onSuccess) => make.mutate({ body: { name } }, { onSuccess })}
        onRevoke={(id) => revoke.mutate(at(id))}
      />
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
