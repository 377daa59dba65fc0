import { Anchor, Badge, Button, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconArrowRight } from "@tabler/icons-react";
import { useState } from "react";
import { api, at, cursorOf, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { TextLink } from "@/components/links";
import { Overlay, thumbnailUrl } from "@/components/Overlay";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import type { Bbox, Shape } from "@/shapes/types";
import { Confirm } from "@/teams/Confirm";
import { useQueues } from "@/teams/useWork";
import { text } from "@/text";
import { Reason } from "./Reason";

const words = text.assist.findings;
const STATES = ["open", "changed", "rejected"] as const;
const placeColour = () => "#ff922b";

type State = (typeof STATES)[number];

export function Findings() {
  const { id } = useProject();
  const counts = api.useQuery("get", "/api/projects/{id}/findings/counts/", at(id)).data;
  const [state, setState] = useState<State>("open");
  if (!counts || !STATES.some((name) => counts[name])) return null;
  return (
    <Panel title={words.title} hint={words.hint} actions={counts.open > 0 && <Actions />}>
      <SegmentedControl
        w="fit-content"
        data={STATES.map((value) => ({ value, label: words.withCount(words.states[value], counts[value]) }))}
        value={state}
        onChange={(value) => setState(value as State)}
      />
      <List state={state} />
    </Panel>
  );
}

function Actions() {
  const { id, can } = useProject();
  const { open, taking } = useQueues(id);
  const [asking, question] = useDisclosure();
  const clear = api.useMutation("delete", "/api/projects/{id}/findings/");
  return (
    <>
      {can("train") && (
        <Button variant="default" onClick={question.open}>
          {words.clear.action}
        </Button>
      )}
      {can("review") && (
        <Button rightSection={<IconArrowRight size={16} />} loading={taking} onClick={() => open("review")}>
          {words.review}
        </Button>
      )}
      {asking && <Confirm {...words.clear} onClose={question.close} onConfirm={() => clear.mutate(at(id))} />}
    </>
  );
}

function List({ state }: { state: State }) {
  const params = { path: { id: useProject().id }, query: { state, limit: 30 } };
  const list = api.useInfiniteQuery(
    "get",
    "/api/projects/{id}/findings/",
    { params },
    { initialPageParam: "", getNextPageParam: (page) => cursorOf(page.next) },
  );
  const findings = list.data?.pages.flatMap((page) => page.results);
  return (
    <>
      <Refusal error={list.error} />
      {findings?.length === 0 && <Text size="sm">{words.none}</Text>}
      <div
        role="list"
        style={{ display: "grid", gap: 16, gridTemplateColumns: "repeat(auto-fill, minmax(175px, 1fr))" }}
      >
        {findings?.map((finding) => (
          <Card key={finding.id} finding={finding} />
        ))}
      </div>
      {list.hasNextPage && (
        <Button variant="default" loading={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          {text.app.showMore}
        </Button>
      )}
    </>
  );
}

function Card({ finding }: { finding: Schemas["ListedFinding"] }) {
  const { params, can } = useProject();
  const { image, bbox, rejected } = finding;
  const reject = api.useMutation("put", "/api/findings/{id}/rejection/");
  const shapes: Shape[] = bbox ? [{ class: "", class_id: 0, kind: "box", bbox: bbox as unknown as Bbox }] : [];
  return (
    <Stack gap={4} role="listitem" miw={0}>
      <TextLink
        to="/projects/$projectId/images/$imageId"
        params={{ ...params, imageId: image.id }}
        aria-label={words.open(image.name)}
      >
        <Overlay
          src={thumbnailUrl(image)}
          alt=""
          size={[image.width, image.height]}
          shapes={shapes}
          colourOf={placeColour}
        />
      </TextLink>
      <Text size="xs" c="dimmed" truncate title={image.name}>
        {finding.rank}. {image.name.split("/").at(-1)}
      </Text>
      <Reason finding={finding} />
      {rejected && (
        <Text size="xs" c="dimmed">
          {words.rejectedBy(finding.reviewer ?? text.teams.formerMember)}
        </Text>
      )}
      <Group justify="space-between" gap={4}>
        {can("review") && (rejected || !finding.stale) && (
          <Anchor
            component="button"
            size="xs"
            onClick={() => reject.mutate({ ...at(finding.id), body: { rejected: !rejected } })}
          >
            {rejected ? words.reopen : words.reject}
          </Anchor>
        )}
        {image.split === "test" && (
          <Badge size="xs" variant="light" color="orange" tt="none">
            {words.inTest}
          </Badge>
        )}
      </Group>
    </Stack>
  );
}
