import { Badge, Button, Group, Paper, SimpleGrid, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { JobStatus } from "@/jobs/JobStatus";
import { isActive, useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { moment } from "@/text/format";
import { Dialog } from "../Dialog";
import { Tile } from "../grid/Tile";
import { useBulk, type Bulk } from "../useBulk";
import { useColours } from "../useColours";
import { editorLink } from "../useFiltered";

const words = text.data.duplicates;
const SETS_AT_ONCE = 12;
const SHOWN_OF_A_SET = 6;

type DuplicateSet = Schemas["DuplicateSet"];

export function Duplicates() {
  const { id, can } = useProject();
  const { data: found, error } = api.useQuery("get", "/api/projects/{id}/duplicates/", at(id));
  const search = api.useMutation("post", "/api/projects/{id}/duplicates/");
  const job = useJob(found?.job);
  const bulk = useBulk();
  const [shown, setShown] = useState(SETS_AT_ONCE);
  const [asking, question] = useDisclosure();
  const sets = found?.sets ?? [];
  const loose = sets.filter(({ together }) => !together);
  const actions = can("manage_data") && (
    <>
      {loose.length > 1 && (
        <Button variant="default" loading={bulk.isPending} onClick={question.open}>
          {words.join.all}
        </Button>
      )}
      <Button variant="default" disabled={isActive(job)} onClick={() => search.mutate(at(id))}>
        {found?.searched ? words.searchAgain : words.search}
      </Button>
    </>
  );
  return (
    <Panel title={words.title} hint={words.hint} actions={actions}>
      <Refusal error={error} />
      {job && job.state !== "done" && <JobStatus job={job} />}
      {found && (
        <Text size="sm">
          {words.summary(sets.length, sets.filter((set) => set.across_splits).length)}{" "}
          <Text span inherit c="dimmed">
            {found.searched ? words.searched(moment(found.searched), found.added_since) : words.notSearched}
          </Text>
        </Text>
      )}
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
        {sets.slice(0, shown).map((set) => (
          <OneSet key={set.ids[0]} set={set} bulk={bulk} />
        ))}
      </SimpleGrid>
      {shown < sets.length && (
        <Button variant="subtle" onClick={() => setShown(shown + SETS_AT_ONCE)}>
          {text.app.showMore}
        </Button>
      )}
      {asking && (
        <Dialog
          {...{ ...words.join, title: words.join.title(loose.length), onClose: question.close }}
          onSubmit={() => {
            question.close();
            bulk.mutate({ name: "join", body: { sets: loose.map(({ ids }) => ids) }, words: words.join });
          }}
        />
      )}
    </Panel>
  );
}

function OneSet({ set, bulk }: { set: DuplicateSet; bulk: Bulk }) {
  const { id, can } = useProject();
  const ids = set.ids.slice(0, SHOWN_OF_A_SET);
  const cards = api.useQuery("get", "/api/projects/{id}/image-cards/", {
    params: { path: { id }, query: { ids } },
  }).data;
  const colourOf = useColours(useClasses());
  const join = () => bulk.mutate({ name: "join", body: { sets: [set.ids] }, words: words.join });
  return (
    <Paper withBorder p="xs" display="flex" style={{ flexDirection: "column" }}>
      <Group gap={6} px={5} mb={4} mih={26}>
        {set.across_splits && <Badge color="orange">{words.across}</Badge>}
        <Badge color="gray">{set.identical ? words.identical : words.alike}</Badge>
        {set.together && <Badge color="teal">{words.joined}</Badge>}
      </Group>
      <SimpleGrid cols={ids.length > 2 ? 3 : 2} spacing={0}>
        {ids.map((image) => (
          <Tile
            key={image}
            card={cards?.results.find((card) => card.id === image)}
            colourOf={colourOf}
            linkOf={(card) => editorLink(id, card)}
          />
        ))}
      </SimpleGrid>
      {set.ids.length > ids.length && (
        <Text size="xs" c="dimmed" px={5}>
          {words.more(set.ids.length - ids.length)}
        </Text>
      )}
      {!set.together && can("manage_data") && (
        <Button size="xs" variant="subtle" mt="auto" title={words.join.hint} disabled={bulk.isPending} onClick={join}>
          {words.join.action}
        </Button>
      )}
    </Paper>
  );
}
