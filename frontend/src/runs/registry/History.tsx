import { Button, Text, Timeline } from "@mantine/core";
import { api, at, cursorOf } from "@/api/client";
import { useProject } from "@/app/session";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { moment } from "@/text/format";

export function History() {
  const words = text.runs.promotion.history;
  const list = api.useInfiniteQuery("get", "/api/projects/{id}/stage-changes/", at(useProject().id), {
    initialPageParam: "",
    getNextPageParam: (page) => cursorOf(page.next),
  });
  const changes = list.data?.pages.flatMap((page) => page.results);
  if (!changes?.length) return null;
  return (
    <Panel title={words.title}>
      <Timeline bulletSize={11} lineWidth={1}>
        {changes.map((change) => (
          <Timeline.Item key={change.id}>
            <Text size="sm" lh={1} mb={4}>
              {words[change.kind](change.model_label, change.replaced_label)} {change.note && `“${change.note}”`}
            </Text>
            <Text size="xs" c="dimmed">
              {[moment(change.created), change.author ?? text.jobs.byCommand, change.evidence]
                .filter(Boolean)
                .join(" · ")}
            </Text>
          </Timeline.Item>
        ))}
      </Timeline>
      {list.hasNextPage && (
        <Button variant="default" onClick={() => list.fetchNextPage()}>
          {text.app.showMore}
        </Button>
      )}
    </Panel>
  );
}
