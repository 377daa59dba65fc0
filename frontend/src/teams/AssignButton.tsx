import { Button, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconUserPlus } from "@tabler/icons-react";
import { useProject } from "@/app/session";
import { text } from "@/text";
import { AssignDialog, type Filters } from "./AssignDialog";
import { useAlone } from "./useWork";

type Props = ButtonProps & { filters?: Filters; onDone?: () => void };

/** Assigns a selection of images or, without `filters`, shares out the pool. */
export function AssignButton({ filters, onDone, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  const [{ can }, alone] = [useProject(), useAlone()];
  if (alone || !can("review")) return null;
  const finish = () => {
    close();
    onDone?.();
  };
  return (
    <>
      <Button variant="default" leftSection={<IconUserPlus size={16} />} onClick={open} {...button}>
        {filters ? text.teams.assign.action : text.teams.assign.share}
      </Button>
      {opened && <AssignDialog filters={filters} onClose={close} onDone={finish} />}
    </>
  );
}
