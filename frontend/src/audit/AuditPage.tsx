import { Button, Group, Select, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useInputState } from "@mantine/hooks";
import { IconHistory, IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { useState } from "react";
import { client, cursorOf, dataOf, type Schemas } from "@/api/client";
import { EmptyState } from "@/components/EmptyState";
import { Page, Panel } from "@/components/Page";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";

type Entry = Schemas["AuditEntry"];

const words = text.account.audit;
const events: Record<Entry["event"], string> = words.events;
const detailNames: Record<string, string> = words.details;

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (value && typeof value === "object") return shown(Object.entries(value).map(([key, one]) => `${key} ${one}`));
  return String(value);
}

function Row({ entry, withProject }: { entry: Entry; withProject: boolean }) {
  const details = Object.entries(entry.details).map(([key, value]) => `${detailNames[key] ?? key}: ${shown(value)}`);
  const way = entry.via === "token" ? words.via.token(entry.token) : words.via[entry.via];
  return (
    <Table.Tr style={{ overflowWrap: "anywhere", verticalAlign: "top" }}>
      <Table.Td>
        {new Date(entry.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })}
      </Table.Td>
      <Table.Td>
        {entry.actor || words.setUpLink}
        <Text size="xs" c="dimmed">
          {way} · {entry.address}
        </Text>
      </Table.Td>
      <Table.Td>{events[entry.event]}</Table.Td>
      <Table.Td>
        {entry.subject}
        <Text size="xs" c="dimmed">
          {details.join(" · ")}
        </Text>
      </Table.Td>
      {withProject && <Table.Td>{entry.project_name}</Table.Td>}
    </Table.Tr>
  );
}

/** A project's log within a project, and outside one the whole log. */
export default function AuditPage() {
  const { projectId } = useParams({ strict: false });
  const [typed, setTyped] = useInputState("");
  const [search] = useDebouncedValue(typed.trim(), 200);
  const [event, setEvent] = useState<Entry["event"]>();
  const log = useInfiniteQuery({
    queryKey: ["audit", projectId, search, event],
    initialPageParam: undefined as string | undefined,
    queryFn({ pageParam: cursor }) {
      const query = { search, event, cursor };
      return dataOf(
        projectId
          ? client.GET("/api/projects/{id}/audit/", { params: { path: { id: projectId }, query } })
          : client.GET("/api/audit/", { params: { query } }),
      );
    },
    getNextPageParam: ({ next }) => cursorOf(next),
    placeholderData: keepPreviousData,
  });
  const entries = log.data?.pages.flatMap((page) => page.results);
  return (
    <Page title={words.title} hint={projectId ? words.projectHint : words.hint}>
      <Group gap="xs">
        <TextInput
          {...{ "aria-label": words.search, placeholder: words.search, maxLength: 200, w: 280 }}
          leftSection={<IconSearch size={15} />}
          value={typed}
          onChange={setTyped}
        />
        <Select
          {...{ "aria-label": words.what, placeholder: words.everything, clearable: true, searchable: true, w: 280 }}
          data={Object.entries(events).flatMap(([value, label]) =>
            projectId && /^(account|token)\./.test(value) ? [] : [{ value, label }],
          )}
          value={event ?? null}
          onChange={(value) => setEvent((value ?? undefined) as Entry["event"] | undefined)}
        />
      </Group>
      <Refusal error={log.error} />
      {log.isPending && <Waiting />}
      {entries?.length === 0 && <EmptyState icon={IconHistory} {...words.none} />}
      {!!entries?.length && (
        <Panel>
          <Table.ScrollContainer minWidth={820} type="native">
            <Table layout="fixed" verticalSpacing={6}>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w={180}>{words.when}</Table.Th>
                  <Table.Th w="22%">{words.who}</Table.Th>
                  <Table.Th w="22%">{words.what}</Table.Th>
                  <Table.Th>{words.subject}</Table.Th>
                  {!projectId && <Table.Th w="14%">{words.project}</Table.Th>}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {entries.map((entry) => (
                  <Row key={entry.id} entry={entry} withProject={!projectId} />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
          {log.hasNextPage && (
            <Button variant="default" loading={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
              {words.older}
            </Button>
          )}
        </Panel>
      )}
    </Page>
  );
}
