import { Button, Checkbox, Group, Paper, Table, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { IconSnowflake, IconStack2 } from "@tabler/icons-react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { count, moment } from "@/text/format";
import { Dialog } from "../Dialog";
import { SPLITS } from "../filters";
import { total } from "../total";
import { VersionActions, VersionBadges, type Version } from "./VersionActions";

const words = text.data.versions;

export default function VersionsPage() {
  const { id, can } = useProject();
  const versions = api.useSuspenseQuery("get", "/api/projects/{id}/versions/", at(id)).data.results;
  const [freezing, dialog] = useDisclosure();
  const freeze = can("manage_data") && (
    <Button leftSection={<IconSnowflake size={16} />} onClick={dialog.open}>
      {words.freeze.action}
    </Button>
  );
  return (
    <Page title={words.title} hint={words.hint} actions={versions.length > 0 && freeze}>
      {versions.length === 0 ? (
        <EmptyState icon={IconStack2} {...words.none}>
          {freeze}
        </EmptyState>
      ) : (
        <Paper withBorder>
          <Table.ScrollContainer minWidth={900} type="native">
            <Table horizontalSpacing="md">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>{words.version}</Table.Th>
                  {[...SPLITS.map((split) => text.data.splits[split]), text.data.classes.title].map((title) => (
                    <Table.Th key={title} ta="right">
                      {title}
                    </Table.Th>
                  ))}
                  <Table.Th />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {versions.map((version) => (
                  <Row key={version.id} version={version} />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
        </Paper>
      )}
      {freezing && <FreezeDialog versions={versions} onClose={dialog.close} />}
    </Page>
  );
}

function Row({ version }: { version: Version }) {
  const params = { ...useProject().params, versionId: version.id };
  const link = { to: "/projects/$projectId/versions/$versionId", params } as const;
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="xs">
          <TextLink {...link} fw={600}>
            {words.name(version.number)}
          </TextLink>
          <VersionBadges version={version} />
        </Group>
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          {version.note}
        </Text>
        <Text size="xs" c="dimmed">
          {words.by(moment(version.created), version.creator)}
        </Text>
      </Table.Td>
      {SPLITS.map((split) => (
        <Table.Td key={split} ta="right">
          <TextLink {...link} search={{ split }}>
            {count(version.images[split])}
          </TextLink>
        </Table.Td>
      ))}
      <Table.Td ta="right">
        <TextLink {...link} search={{ tab: "counts" }}>
          {count(version.classes.filter(({ images }) => total(images)).length)}
        </TextLink>
      </Table.Td>
      <Table.Td w={380}>
        <Group gap={6} justify="flex-end" wrap="nowrap">
          <VersionActions version={version} size="xs" />
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}

function FreezeDialog({ versions, onClose }: { versions: Version[]; onClose: () => void }) {
  const { id } = useProject();
  const freeze = api.useMutation("post", "/api/projects/{id}/versions/", {
    meta: { ownError: true },
    onSuccess(made) {
      if (versions.some(({ id }) => id === made.id)) notifications.show({ message: words.freeze.same(made.number) });
      onClose();
    },
  });
  return (
    <Dialog
      {...{ title: words.freeze.action, hint: words.freeze.hint, action: words.freeze.confirm, onClose }}
      request={freeze}
      onSubmit={(field) =>
        freeze.mutate({ ...at(id), body: { note: field("note"), approved_only: !!field("approved") } })
      }
    >
      <TextInput name="note" label={words.freeze.note} maxLength={200} data-autofocus />
      <Checkbox name="approved" label={words.freeze.approvedOnly} />
    </Dialog>
  );
}
