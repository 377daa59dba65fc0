import { Alert, Button, Center, Loader } from "@mantine/core";
import { IconAlertTriangle, IconMapOff } from "@tabler/icons-react";
import { ApiError, messageOf } from "@/api/client";
import { text } from "@/text";
import { EmptyState } from "./EmptyState";

export function Waiting() {
  return (
    <Center py={120}>
      <Loader size="sm" aria-label={text.app.loading} />
    </Center>
  );
}

export function NotFound() {
  return (
    <EmptyState icon={IconMapOff} {...text.app.notFound}>
      <Button component="a" href="/" variant="default">
        {text.projects.title}
      </Button>
    </EmptyState>
  );
}

/** In place of a page that could not be loaded. */
export function Failure({ error }: { error: unknown }) {
  if (error instanceof ApiError && error.status === 404) return <NotFound />;
  return (
    <EmptyState icon={IconAlertTriangle} title={text.app.failed} hint={messageOf(error)}>
      <Button variant="default" onClick={() => location.reload()}>
        {text.app.tryAgain}
      </Button>
    </EmptyState>
  );
}

/** Inside a form: why the server said no. */
export function Refusal({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <Alert color="red" py="xs" style={{ whiteSpace: "pre-line" }}>
      {messageOf(error)}
    </Alert>
  );
}
