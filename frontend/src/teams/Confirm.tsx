import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { text } from "@/text";

type Props = {
  title: string;
  hint: string;
  action: string;
  harmless?: boolean;
  children?: ReactNode;
  onClose(): void;
  onConfirm(): void;
};

export function Confirm({ title, hint, action, harmless, children, onClose, onConfirm }: Props) {
  const confirm = () => {
    onConfirm();
    onClose();
  };
  return (
    <Modal opened onClose={onClose} title={title}>
      <Stack>
        <Text size="sm">{hint}</Text>
        {children}
        <Group justify="flex-end">
          <Button variant="default" onClick={onClose}>
            {text.app.cancel}
          </Button>
          <Button color={harmless ? undefined : "red"} onClick={confirm}>
            {action}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
