import { Badge, Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { text } from "@/text";
import { ExportButton } from "@/transfer/ExportButton";
import { Dialog } from "../Dialog";

const words = text.data.versions;

export type Version = Schemas["VersionSummary"];

export function VersionBadges({ version }: { version: Version }) {
  return (
    <>
      {version.approved_only && <Badge color="teal">{words.approved}</Badge>}
      {version.parent && <Badge>{words.augmented(version.parent)}</Badge>}
    </>
  );
}

export function VersionActions({ version, size }: { version: Version; size?: string }) {
  const { can, params } = useProject();
  const [asking, question] = useDisclosure();
  const navigate = useNavigate();
  const remove = api.useMutation("delete", "/api/versions/{id}/", {
    meta: { ownError: true },
    onSuccess: () => navigate({ to: "/projects/$projectId/versions", params, replace: true }),
  });
  const button = { size, variant: "default" };
  const link = { ...button, params, search: { version: version.number } };
  return (
    <>
      {can("train") && !version.parent && (
        <ButtonLink to="/projects/$projectId/augment" {...link}>
          {words.augment}
        </ButtonLink>
      )}
      {can("train") && (
        <ButtonLink to="/projects/$projectId/train" {...link}>
          {words.train}
        </ButtonLink>
      )}
      <ExportButton {...button} leftSection={null} version={version.number} />
      {can("manage_data") && (
        <Button {...button} onClick={question.open}>
          {words.remove.action}
        </Button>
      )}
      {asking && (
        <Dialog
          {...{ ...words.remove, title: words.remove.title(version.number), request: remove, danger: true }}
          onSubmit={() => remove.mutate(at(version.id))}
          onClose={question.close}
        />
      )}
    </>
  );
}
