import { Button, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { client } from "@/api/client";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { text } from "@/text";

/** With a set-up key, it creates the administrator instead of logging in. */
export function LoginForm({ name, setupKey }: { name?: string; setupKey?: string }) {
  const words = text.app.login;
  const enter = useMutation({
    meta: { ownError: true },
    mutationFn: (body: { name: string; password: string }) =>
      setupKey
        ? client.POST("/api/setup/", { body: { ...body, key: setupKey } })
        : client.POST("/api/session/", { body }),
  });
  return (
    <Form onSubmit={(field) => enter.mutate({ name: field("name"), password: field("password") })}>
      <Stack>
        <TextInput name="name" label={words.name} defaultValue={name} autoComplete="username" autoFocus={!name} />
        <PasswordInput
          name="password"
          label={words.password}
          description={setupKey && words.passwordRule}
          autoComplete={setupKey ? "new-password" : "current-password"}
          data-autofocus
        />
        <Refusal error={enter.error} />
        <Button type="submit" loading={enter.isPending}>
          {setupKey ? words.createAdministrator : words.logIn}
        </Button>
      </Stack>
    </Form>
  );
}
