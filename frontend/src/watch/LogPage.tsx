import { Button, Group, Table, Text } from "@mantine/core";
import { IconDownload, IconListSearch } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { api, cursorOf, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { DisputeButton } from "./Dispute";
import { toTheSecond } from "./figures";
import { LogFilters } from "./LogFilters";
import type { LogSearch } from "./searches";
import { StationFrame, useStation } from "./StationFrame";
import { VerdictBadge } from "./Verdict";

const route = getRouteApi("/projects/$projectId/watch/$stationId/log");
const words = text.watch.log;

function Row({ part }: { part: Schemas["LoggedPart"] }) {
  const { params } = useProject();
  return (
    <Table.Tr style={{ overflowWrap: "anywhere" }}>
      <Table.Td>{toTheSecond(part.time)}</Table.Td>
      <Table.Td>
        <TextLink to="/projects/$projectId/watch/parts/$partId" params={{ ...params, partId: part.id }}>
          {part.part || "–"}
        </TextLink>
      </Table.Td>
      <Table.Td>{part.lot}</Table.Td>
      <Table.Td>
        <VerdictBadge verdict={part.verdict} />
      </Table.Td>
      <Table.Td>
        <Text inherit lineClamp={2}>
          {part.reasons.map((reason) => reason.text).join(" ")}
        </Text>
      </Table.Td>
      <Table.Td c="dimmed" fz="xs">
        <div>{text.watch.revision(part.product, part.revision)}</div>
        {part.models.join(", ")}
      </Table.Td>
      <Table.Td ta="right">
        <DisputeButton part={part} />
      </Table.Td>
    </Table.Tr>
  );
}

export default function LogPage() {
  const { cursor, ...filters } = route.useSearch();
  const [navigate, { id }, { can }] = [route.useNavigate(), useStation(), useProject()];
  const given = Object.entries(filters).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const query = new URLSearchParams(given).toString();
  const { data, error, refetch, isPlaceholderData } = api.useQuery(
    "get",
    "/api/stations/{id}/parts/",
    { params: { path: { id }, query: { ...filters, cursor, limit: 50 } } },
    // Rows must not move under a pointer that is about to dispute one.
    { placeholderData: keepPreviousData, refetchOnWindowFocus: false },
  );
  const search = (next: LogSearch) => {
    if (!cursor && JSON.stringify(next) === JSON.stringify(filters)) void refetch();
    void navigate({ search: next });
  };
  const turn = (label: string, link: string | null) => (
    <Button
      variant="default"
      disabled={!link}
      onClick={() => navigate({ search: { ...filters, cursor: cursorOf(link) } })}
    >
      {label}
    </Button>
  );
  const download = can("export") && (
    <Button
      component="a"
      href={`/api/stations/${id}/parts/csv/?${query}`}
      variant="default"
      leftSection={<IconDownload size={16} />}
    >
      {words.download}
    </Button>
  );
  return (
    <StationFrame tab="log" actions={download}>
      <LogFilters key={query} filters={filters} filtered={!!query} onSearch={search} />
      <Refusal error={error} />
      {!data && !error && <Waiting />}
      {data?.results.length === 0 && <EmptyState icon={IconListSearch} {...(query ? words.noMatch : words.none)} />}
      {!!data?.results.length && (
        <Panel>
          <Table.ScrollContainer minWidth={960} type="native" opacity={isPlaceholderData ? 0.5 : 1}>
            <Table layout="fixed" verticalSpacing={6}>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w={180}>{words.time}</Table.Th>
                  <Table.Th w="13%">{words.part}</Table.Th>
                  <Table.Th w="10%">{text.watch.lot}</Table.Th>
                  <Table.Th w={90}>{words.verdict}</Table.Th>
                  <Table.Th>{words.reasons}</Table.Th>
                  <Table.Th w="15%">{words.judgedBy}</Table.Th>
                  <Table.Td w={100} />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {data.results.map((part) => (
                  <Row key={part.id} part={part} />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
          <Group justify="flex-end" gap="xs">
            {turn(words.newer, data.previous)}
            {turn(words.older, data.next)}
          </Group>
        </Panel>
      )}
    </StationFrame>
  );
}
