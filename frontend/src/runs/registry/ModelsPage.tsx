import { Button, Checkbox, Group, Paper, Switch, Table } from "@mantine/core";
import { IconBox } from "@tabler/icons-react";
import { useState } from "react";
import { api, at, cursorOf } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { Page, Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { bytes, moment } from "@/text/format";
import { Score } from "../Figures";
import { CompareButton, ModelLink, TrainButton } from "../links";
import { modelsRoute } from "../routes";
import { History } from "./History";
import { PromoteButton, RollBackButton, usePromotion } from "./Promote";
import { StageBadge } from "./StageBadge";
import { UploadModel } from "./UploadModel";

const words = text.runs.models;
const RIVALS = 6;

function Production() {
  const promotion = usePromotion();
  if (!promotion) return <Panel title={text.runs.promotion.none} hint={text.runs.promotion.noneHint} />;
  const hint = <ModelLink id={promotion.model} label={promotion.model_label} />;
  return <Panel title={words.inProduction} hint={hint} actions={<RollBackButton />} />;
}

export default function ModelsPage() {
  const { archived } = modelsRoute.useSearch();
  const navigate = modelsRoute.useNavigate();
  const [ticked, setTicked] = useState<number[]>([]);
  const list = api.useInfiniteQuery("get", "/api/projects/{id}/models/", at(useProject().id), {
    initialPageParam: "",
    getNextPageParam: (page) => cursorOf(page.next),
  });
  const all = list.data?.pages.flatMap((page) => page.results);
  const current = all?.filter(({ stage }) => stage !== "archived") ?? [];
  // The first is the comparison's baseline.
  const rivals = [
    ...current.filter(({ stage }) => stage === "production"),
    ...current.filter(({ stage }) => stage === "candidate"),
  ]
    .filter(({ task }) => task === current[0]?.task)
    .slice(0, RIVALS)
    .map(({ id }) => id);
  const buttons = (
    <>
      <UploadModel />
      <TrainButton variant={all?.length ? "default" : undefined} />
      {ticked.length > 0 && <CompareButton models={ticked} />}
      {!ticked.length && rivals.length > 1 && (
        <CompareButton models={rivals} label={words.compareLatest(rivals.length)} />
      )}
    </>
  );
  if (!all?.length) {
    return (
      <Page title={words.title} hint={words.hint}>
        <Refusal error={list.error} />
        {all && (
          <EmptyState icon={IconBox} {...words.none}>
            {buttons}
          </EmptyState>
        )}
      </Page>
    );
  }
  const tick = (id: number) => setTicked(ticked.includes(id) ? ticked.filter((one) => one !== id) : [...ticked, id]);
  return (
    <Page title={words.title} hint={words.hint} actions={buttons}>
      <Production />
      <Paper withBorder px="xs">
        <Table.ScrollContainer minWidth={860} type="native">
          <Table>
            <Table.Thead>
              <Table.Tr>
                <Table.Td w={36} />
                {words.columns.map((title) => (
                  <Table.Th key={title}>{title}</Table.Th>
                ))}
                <Table.Td />
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {(archived ? all : current).map((model) => (
                <Table.Tr key={model.id} h={48}>
                  <Table.Td>
                    <Checkbox
                      size="xs"
                      aria-label={words.tick(model.label)}
                      checked={ticked.includes(model.id)}
                      onChange={() => tick(model.id)}
                    />
                  </Table.Td>
                  <Table.Td>
                    <ModelLink {...model} />
                  </Table.Td>
                  <Table.Td>
                    <StageBadge {...model} />
                  </Table.Td>
                  <Table.Td>
                    <Score figures={model.figures} />
                  </Table.Td>
                  <Table.Td>{words.source(model)}</Table.Td>
                  <Table.Td>{model.byte_count !== null && bytes(model.byte_count)}</Table.Td>
                  <Table.Td c="dimmed">{moment(model.created)}</Table.Td>
                  <Table.Td ta="right">
                    <PromoteButton model={model} size="compact-sm" variant="subtle" />
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Table.ScrollContainer>
      </Paper>
      {(current.length < all.length || list.hasNextPage) && (
        <Group justify="space-between">
          <Switch
            label={words.showArchived(all.length - current.length)}
            checked={!!archived}
            onChange={() =>
              navigate({ search: { archived: !archived || undefined }, replace: true, resetScroll: false })
            }
          />
          {list.hasNextPage && (
            <Button variant="default" onClick={() => list.fetchNextPage()}>
              {text.app.showMore}
            </Button>
          )}
        </Group>
      )}
      <History />
    </Page>
  );
}
