import { Button, Group, Modal, SegmentedControl, Select, UnstyledButton } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconDownload, IconFilterOff } from "@tabler/icons-react";
import { useState } from "react";
import { api, at, cursorOf, type Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Overlay, thumbnailUrl } from "@/components/Overlay";
import { Page, Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import "@/data/grid/grid.css";
import { useColours } from "@/data/useColours";
import { JobStatus } from "@/jobs/JobStatus";
import { isActive, useJob } from "@/jobs/useJob";
import { Confirm } from "@/teams/Confirm";
import { text } from "@/text";
import { Found } from "./Found";
import { batchRoute } from "./routes";

type Batch = Schemas["BatchDetail"];
type Result = Schemas["BatchResult"];

const words = text.predict.batch;

export default function BatchPage() {
  const { batchId } = batchRoute.useParams();
  const { data: batch } = api.useSuspenseQuery("get", "/api/batches/{id}/", at(batchId), { gcTime: 0 });
  const job = useJob(batch.job.id) ?? batch.job;
  return (
    <Page
      title={words.title(batch.model.label)}
      hint={!isActive(job) && words.hint(batch.counts.images, text.predict.batches.from(batch.min_score))}
      actions={!isActive(job) && <Actions batch={batch} />}
      width="full"
    >
      {job.state !== "done" && (
        <Panel>
          <JobStatus job={job} />
        </Panel>
      )}
      {batch.counts.images > 0 && <Results batch={batch} />}
    </Page>
  );
}

function Actions({ batch }: { batch: Batch }) {
  const { can, params } = useProject();
  const navigate = batchRoute.useNavigate();
  const [asking, question] = useDisclosure();
  const remove = api.useMutation("delete", "/api/batches/{id}/", {
    meta: { quiet: true },
    onSuccess: () => navigate({ to: "/projects/$projectId/predict", params, replace: true }),
  });
  const formats = can("export") && batch.job.state === "done" ? ["json", "csv"] : [];
  return (
    <>
      {formats.map((format) => (
        <Button
          key={format}
          component="a"
          href={`/api/batches/${batch.id}/file/?format=${format}`}
          variant="default"
          leftSection={<IconDownload size={16} />}
        >
          {words.download(format)}
        </Button>
      ))}
      {can("train") && (
        <Button variant="default" c="red" onClick={question.open}>
          {words.remove.action}
        </Button>
      )}
      {asking && <Confirm {...words.remove} onClose={question.close} onConfirm={() => remove.mutate(at(batch.id))} />}
    </>
  );
}

function Results({ batch: { id, counts } }: { batch: Batch }) {
  const search = batchRoute.useSearch();
  const navigate = batchRoute.useNavigate();
  const [opened, open] = useState<Result>();
  const params = { path: { id }, query: { ...search, limit: 60 } };
  const list = api.useInfiniteQuery(
    "get",
    "/api/batches/{id}/results/",
    { params },
    { initialPageParam: "", getNextPageParam: (page) => cursorOf(page.next) },
  );
  const results = list.data?.pages.flatMap((page) => page.results);
  const { images, found, errors } = counts;
  const outcomes = { all: images, found, nothing: images - found - errors, error: errors };
  const keys = (Object.keys(outcomes) as (keyof typeof outcomes)[]).filter((key) => key !== "error" || errors);
  return (
    <>
      <Group gap="xs">
        <SegmentedControl
          data={keys.map((value) => ({ value, label: words.withCount(words.outcomes[value], outcomes[value]) }))}
          value={search.outcome ?? "all"}
          onChange={(outcome) =>
            navigate({ search: { outcome: outcome === "all" ? undefined : (outcome as "found") } })
          }
        />
        <Select
          aria-label={text.data.filters.class}
          placeholder={words.anyClass}
          clearable
          data={Object.entries(counts.classes).map(([value, n]) => ({ value, label: words.withCount(value, n) }))}
          value={search.class ?? null}
          onChange={(name) => navigate({ search: { class: name ?? undefined } })}
        />
      </Group>
      <Refusal error={list.error} />
      {results?.length === 0 && <EmptyState icon={IconFilterOff} {...words.noMatch} />}
      <div style={{ display: "grid", gridTemplateColumns: "repeat(auto-fill, minmax(170px, 1fr))" }}>
        {results?.map((result) => (
          <Tile key={result.id} result={result} onClick={() => open(result)} />
        ))}
      </div>
      {list.hasNextPage && (
        <Button variant="default" loading={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          {text.app.showMore}
        </Button>
      )}
      {opened && <Closer result={opened} onClose={() => open(undefined)} />}
    </>
  );
}

function Tile({ result, onClick }: { result: Result; onClick: () => void }) {
  const colourOf = useColours(useClasses());
  const { shapes, tags, anomaly_score } = result.predicted;
  const names = [...new Set([...tags, ...shapes].map((mark) => mark.class))];
  return (
    <UnstyledButton className="tile" fz="xs" p={5} title={result.name} onClick={onClick}>
      <Overlay src={thumbnailUrl(result)} alt="" size={[result.width, result.height]} {...{ shapes, colourOf }} />
      <div className="tile-line" style={{ marginTop: 4 }}>
        <span>{result.name.split("/").at(-1)}</span>
      </div>
      <div className="tile-line tile-note">
        <span>{result.error || names.join(", ") || words.outcomes.nothing}</span>
        <span>{(anomaly_score ?? (tags[0] ?? shapes[0])?.score)?.toFixed(2)}</span>
      </div>
    </UnstyledButton>
  );
}

function Closer({ result, onClose }: { result: Result; onClose: () => void }) {
  const { params } = useProject();
  return (
    <Modal opened size={1100} title={result.name} onClose={onClose}>
      <Found
        src={thumbnailUrl(result, "picture")}
        name={result.name}
        size={[result.width, result.height]}
        {...result.predicted}
      >
        <Refusal error={result.error} />
        <ButtonLink
          to="/projects/$projectId/images/$imageId"
          params={{ ...params, imageId: result.id }}
          variant="default"
        >
          {words.open}
        </ButtonLink>
      </Found>
    </Modal>
  );
}
