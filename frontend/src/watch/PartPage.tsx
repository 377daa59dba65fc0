import { Anchor, Group, List, SimpleGrid, Stack, Switch, Title } from "@mantine/core";
import { getRouteApi } from "@tanstack/react-router";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink, TextLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { Facts } from "@/runs/Facts";
import { ModelLink } from "@/runs/links";
import { text } from "@/text";
import { DisputePanel } from "./Dispute";
import { toTheSecond } from "./figures";
import { Measurements } from "./Measurements";
import { VerdictBadge } from "./Verdict";
import { pictureUrl, ViewPicture } from "./ViewPicture";

type Part = Schemas["PartInFull"];

const route = getRouteApi("/projects/$projectId/watch/parts/$partId");
const words = text.watch.part;
const LOG = "/projects/$projectId/watch/$stationId/log";

function Record({ part }: { part: Part }) {
  const { params } = useProject();
  const { lot, product_id, revision } = part;
  const named = text.watch.revision(part.product, revision);
  const settings = product_id && (
    <TextLink
      to="/projects/$projectId/stations/$stationId"
      params={{ ...params, stationId: product_id }}
      search={{ revision }}
    >
      {named}
    </TextLink>
  );
  const ofLot = lot && (
    <TextLink to={LOG} params={{ ...params, stationId: part.station }} search={{ lot }}>
      {lot}
    </TextLink>
  );
  const models = part.models.map((label, place) => (
    <div key={place}>
      <ModelLink id={part.model_ids[place] ?? null} label={label} />
    </div>
  ));
  return (
    <Panel title={words.about}>
      <Facts
        rows={[
          [text.watch.lot, ofLot],
          [words.settings, settings ?? named],
          [words.models, models.length > 0 && models],
          [words.sequence, part.sequence],
          [words.took, part.milliseconds > 0 && words.milliseconds(part.milliseconds)],
        ]}
      />
    </Panel>
  );
}

export default function PartPage() {
  const { projectId, partId } = route.useParams();
  const part = api.useSuspenseQuery("get", "/api/parts/{id}/", at(partId)).data;
  const [plain, setPlain] = useState(false);
  const hint = (
    <Group gap="sm" mt={4}>
      <VerdictBadge verdict={part.verdict} size="lg" />
      {toTheSecond(part.time)}
    </Group>
  );
  const actions = (
    <>
      <Switch
        label={words.overlay}
        description={words.legend}
        checked={!plain}
        onChange={() => setPlain(!plain)}
        mr="sm"
      />
      <ButtonLink to={LOG} params={{ projectId, stationId: part.station }} variant="default">
        {text.watch.tabs.log}
      </ButtonLink>
    </>
  );
  const alone = part.views.length === 1;
  const about = (
    <>
      <Record part={part} />
      <DisputePanel part={part} />
    </>
  );
  return (
    <Page title={words.title(part.part)} hint={hint} actions={actions}>
      {part.reasons.length > 0 && (
        <List aria-label={text.watch.log.reasons} style={{ overflowWrap: "anywhere" }}>
          {part.reasons.map((reason, place) => (
            <List.Item key={place}>{reason.text}</List.Item>
          ))}
        </List>
      )}
      <SimpleGrid cols={{ base: 1, md: 2, lg: part.views.length > 2 ? 3 : 2 }}>
        {part.views.map((view, place) => (
          <Panel key={place}>
            <Group justify="space-between" wrap="nowrap">
              <Title order={2} lineClamp={1}>
                {view.view}
              </Title>
              <VerdictBadge verdict={view.verdict} />
            </Group>
            <a className="plain" href={pictureUrl(part, place, { side: 4096, plain })} target="_blank" rel="noreferrer">
              <ViewPicture part={part} place={place} plain={plain} />
            </a>
            <Measurements view={view} />
            {part.pictured.includes(place) && (
              <Anchor size="sm" mt="auto" href={`/api/parts/${part.id}/views/${place}/file/`} title={view.file}>
                {words.original}
              </Anchor>
            )}
          </Panel>
        ))}
        {alone && <Stack>{about}</Stack>}
      </SimpleGrid>
      {!alone && <SimpleGrid cols={{ base: 1, md: 2 }}>{about}</SimpleGrid>}
    </Page>
  );
}
