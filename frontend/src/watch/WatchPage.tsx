import { Badge, Group, Paper, SimpleGrid, Text, Title } from "@mantine/core";
import { IconActivity } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { zone } from "./figures";
import { Tally } from "./Tally";

const words = text.watch;
const COLOURS = { never: "gray", stopped: "gray", running: "green", silent: "red", lost: "red" };

export default function WatchPage() {
  const { id, params } = useProject();
  const options = { params: { path: { id }, query: { zone } } };
  const { data, failureCount } = api.useSuspenseQuery("get", "/api/projects/{id}/watch/", options, {
    refetchInterval: 2000,
    gcTime: 0,
  });
  return (
    <Page title={words.title} hint={words.hint}>
      {!data.stations.length && (
        <EmptyState icon={IconActivity} {...words.none}>
          <ButtonLink to="/projects/$projectId/stations" params={params}>
            {words.toStations}
          </ButtonLink>
        </EmptyState>
      )}
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        {data.stations.map(({ id: stationId, name, state, today }) => (
          <Paper
            key={stationId}
            withBorder
            p="lg"
            className="plain hover-card"
            renderRoot={(props) => (
              <Link to="/projects/$projectId/watch/$stationId/live" params={{ ...params, stationId }} {...props} />
            )}
          >
            <Group justify="space-between" mb="md">
              <Title order={2} style={{ overflowWrap: "anywhere" }}>
                {name}
              </Title>
              <Badge size="lg" color={COLOURS[failureCount ? "lost" : state]}>
                {words.states[failureCount ? "lost" : state]}
              </Badge>
            </Group>
            <Text size="sm" fw={600}>
              {words.today}
            </Text>
            <Tally counts={today} />
          </Paper>
        ))}
      </SimpleGrid>
    </Page>
  );
}
