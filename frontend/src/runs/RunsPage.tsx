import { Button } from "@mantine/core";
import { IconActivity } from "@tabler/icons-react";
import { api, at, cursorOf } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { Page } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { isActive } from "@/jobs/useJob";
import { text } from "@/text";
import { TrainButton } from "./links";
import { RunTable } from "./RunTable";

export default function RunsPage() {
  const words = text.runs.list;
  const list = api.useInfiniteQuery("get", "/api/projects/{id}/runs/", at(useProject().id), {
    initialPageParam: "",
    getNextPageParam: (page) => cursorOf(page.next),
    refetchInterval: ({ state }) => (state.data?.pages[0]?.results.some(({ job }) => isActive(job)) ? 1500 : 10_000),
  });
  const runs = list.data?.pages.flatMap((page) => page.results);
  return (
    <Page title={words.title} hint={words.hint} actions={!!runs?.length && <TrainButton />}>
      <Refusal error={list.error} />
      {runs?.length === 0 && (
        <EmptyState icon={IconActivity} {...words.none}>
          <TrainButton />
        </EmptyState>
      )}
      {!!runs?.length && <RunTable runs={runs} />}
      {list.hasNextPage && (
        <Button variant="default" onClick={() => list.fetchNextPage()}>
          {text.app.showMore}
        </Button>
      )}
    </Page>
  );
}
