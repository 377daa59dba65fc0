import { Button, NumberInput, Select } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { api, at, cursorOf, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { Dialog } from "@/data/Dialog";
import { JobCard } from "@/jobs/JobCard";
import { isActive } from "@/jobs/useJob";
import { text } from "@/text";
import { predictRoute } from "./routes";

type Props = { model: Schemas["ModelLink"] };

const words = text.predict.batches;
const FILTERS: Record<string, Schemas["ImageFilterRequest"]> = {
  unlabelled: { state: "unlabelled" },
  labelled: { state: "labelled" },
  test: { split: "test" },
};

export function Batches({ model }: Props) {
  const { id, params, can } = useProject();
  const [asking, question] = useDisclosure();
  const list = api.useInfiniteQuery("get", "/api/projects/{id}/batches/", at(id), {
    initialPageParam: "",
    getNextPageParam: (page) => cursorOf(page.next),
    refetchInterval: ({ state }) => !!state.data?.pages[0]?.results.some(({ job }) => isActive(job)) && 1000,
  });
  const batches = list.data?.pages.flatMap((page) => page.results);
  const start = can("train") && (
    <Button variant="default" onClick={question.open}>
      {words.start}
    </Button>
  );
  return (
    <Panel
      title={words.title}
      hint={batches?.length === 0 ? `${words.hint} ${words.none}` : words.hint}
      actions={start}
    >
      {batches?.map((batch) => (
        <JobCard
          key={batch.id}
          job={batch.job}
          title={`${batch.model.label} ${words.from(batch.min_score)}`}
          actions={
            <ButtonLink
              to="/projects/$projectId/predict/$batchId"
              params={{ ...params, batchId: batch.id }}
              size="compact-sm"
              variant="subtle"
            >
              {words.results}
            </ButtonLink>
          }
        />
      ))}
      {list.hasNextPage && (
        <Button variant="default" onClick={() => list.fetchNextPage()}>
          {text.app.showMore}
        </Button>
      )}
      {asking && <Start model={model} onClose={question.close} />}
    </Panel>
  );
}

function Start({ model, onClose }: Props & { onClose: () => void }) {
  const { id, params } = useProject();
  const navigate = predictRoute.useNavigate();
  const start = api.useMutation("post", "/api/projects/{id}/batches/", {
    meta: { ownError: true },
    onSuccess: (batch) =>
      navigate({ to: "/projects/$projectId/predict/$batchId", params: { ...params, batchId: batch.id } }),
  });
  return (
    <Dialog
      title={words.startWith(model.label)}
      action={words.action}
      request={start}
      onClose={onClose}
      onSubmit={(field) =>
        start.mutate({
          ...at(id),
          body: { model: model.id, filters: FILTERS[field("which")], min_score: Number(field("score")) || undefined },
        })
      }
    >
      <Select
        name="which"
        label={words.images}
        defaultValue="all"
        allowDeselect={false}
        data={Object.entries(words.which).map(([value, label]) => ({ value, label }))}
      />
      <NumberInput
        {...{ name: "score", min: 0.01, max: 1, step: 0.05 }}
        label={text.predict.leastScore}
        description={words.scoreHint}
      />
    </Dialog>
  );
}
