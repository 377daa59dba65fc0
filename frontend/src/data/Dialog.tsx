import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { text } from "@/text";

type Props = {
  title: string;
  hint?: string;
  action: string;
  danger?: boolean;
  disabled?: boolean;
  /** The request that `onSubmit` starts. */
  request?: { isPending: boolean; error: unknown };
  onSubmit: ComponentProps<typeof Form>["onSubmit"];
  onClose: () => void;
  children?: ReactNode;
};

/** A small form over the page. It is open for as long as it is rendered. */
export function Dialog({ title, hint, action, danger, disabled, request, onSubmit, onClose, children }: Props) {
  return (
    <Modal opened title={title} onClose={onClose}>
      <Form onSubmit={onSubmit}>
        <Stack>
          {hint && (
            <Text size="sm" c="dimmed">
              {hint}
            </Text>
          )}
          {children}
          <Refusal error={request?.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              {text.app.cancel}
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} disabled={disabled} loading={request?.isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Modal>
  );
}
