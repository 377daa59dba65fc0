import { Button, Checkbox, Modal, PasswordInput, Stack, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { api, at, type Schemas } from "@/api/client";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { text } from "@/text";

const words = text.teams.accounts;
const { login } = text.app;
const PASSWORD = {
  name: "password",
  label: login.password,
  description: login.passwordRule,
  autoComplete: "new-password",
};

export function NewAccount({ onClose }: { onClose(): void }) {
  const create = api.useMutation("post", "/api/accounts/", { meta: { ownError: true }, onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title={words.create}>
      <Form
        onSubmit={(field) =>
          create.mutate({ body: { name: field("name"), password: field("password"), admin: !!field("admin") } })
        }
      >
        <Stack>
          <TextInput name="name" label={login.name} autoComplete="off" maxLength={150} data-autofocus />
          <PasswordInput {...PASSWORD} />
          <Checkbox name="admin" label={words.administrator} description={words.administratorHint} />
          <Refusal error={create.error} />
          <Button type="submit" loading={create.isPending}>
            {words.confirmCreate}
          </Button>
        </Stack>
      </Form>
    </Modal>
  );
}

export function NewPassword({ account, onClose }: { account: Schemas["Account"]; onClose(): void }) {
  const change = api.useMutation("patch", "/api/accounts/{id}/", {
    meta: { ownError: true },
    onSuccess() {
      notifications.show({ message: words.passwordSet });
      onClose();
    },
  });
  return (
    <Modal opened onClose={onClose} title={words.passwordFor(account.name)}>
      <Form onSubmit={(field) => change.mutate({ ...at(account.id), body: { password: field("password") } })}>
        <Stack>
          <PasswordInput {...PASSWORD} data-autofocus />
          <Refusal error={change.error} />
          <Button type="submit" loading={change.isPending}>
            {words.setPassword}
          </Button>
        </Stack>
      </Form>
    </Modal>
  );
}
