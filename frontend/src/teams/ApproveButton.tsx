import { Button, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";
import { Confirm } from "./Confirm";
import { useAlone } from "./useWork";

const words = text.teams.approveMany;

/** Approves a selection of images. */
export function ApproveButton({ filters, ...button }: ButtonProps & Schemas["ApprovalRequest"]) {
  const [opened, { open, close }] = useDisclosure();
  const [{ id, can }, alone] = [useProject(), useAlone()];
  const approve = api.useMutation("post", "/api/projects/{id}/approvals/", {
    onSuccess: ({ changed }) => notifications.show({ message: words.done(changed) }),
  });
  if (alone || !can("review")) return null;
  return (
    <>
      <Button variant="default" loading={approve.isPending} onClick={open} {...button}>
        {text.teams.review.approve}
      </Button>
      {opened && (
        <Confirm
          title={words.title}
          hint={words.hint}
          action={text.teams.review.approve}
          harmless
          onClose={close}
          onConfirm={() => approve.mutate({ ...at(id), body: { filters } })}
        />
      )}
    </>
  );
}
