import { Center, Modal, Paper, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useState, type ReactNode } from "react";
import { api, LOGGED_OUT } from "@/api/client";
import { Failure, Waiting } from "@/components/Status";
import { text } from "@/text";
import { LoginForm } from "./LoginForm";
import { Logo } from "./Logo";
import { UserContext } from "./session";

/** Shows the app to those who are logged in. When a login expires, the page and its unsaved work stay underneath. */
export function LoginGate({ children }: { children: ReactNode }) {
  const session = api.useQuery("get", "/api/session/");
  const current = session.data?.user;
  const [user, setUser] = useState(current);
  useWindowEvent(LOGGED_OUT, () => void session.refetch({ cancelRefetch: false }));

  if (current && !user) setUser(current);
  if (current && user && current.id !== user.id) {
    location.reload();
    return null;
  }
  if (user) {
    return (
      <UserContext value={current ?? user}>
        {children}
        <Modal opened={!current} onClose={() => {}} withCloseButton={false} title={text.app.login.expired} zIndex={900}>
          <LoginForm name={user.name} />
        </Modal>
      </UserContext>
    );
  }
  if (session.isPending) return <Waiting />;
  if (!session.data) return <Failure error={session.error} />;

  const setupKey = session.data.needs_setup && location.pathname === "/setup" ? location.hash.slice(1) : "";
  const hint = setupKey ? text.app.login.setupHint : session.data.needs_setup ? text.app.login.needsLink : "";
  return (
    <Center mih="100vh" p="md">
      <Paper withBorder p="xl" w={400}>
        <Stack>
          <Logo />
          <Text c="dimmed" size="sm">
            {hint || text.app.tagline}
          </Text>
          <LoginForm setupKey={setupKey} />
        </Stack>
      </Paper>
    </Center>
  );
}
