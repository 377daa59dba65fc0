/** Starting the job that multiplies a train split, and following it. */
import { Button, Group, NumberInput, Select, Stack, Text } from "@mantine/core";
import { useWindowScroll } from "@mantine/hooks";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { ButtonLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { JobStatus } from "@/jobs/JobStatus";
import { useJob } from "@/jobs/useJob";
import { text } from "@/text";
import { ExportButton } from "@/transfer/ExportButton";
import type { Plan } from "./routes";

const words = text.augment.job;
const DEFAULT_FACTOR = 10;

type Props = { plan: Plan; onChange: (change: Plan) => void; onStarted: (job: number) => void };

export function MultiplyForm({ plan, onChange, onStarted }: Props) {
  const { id } = useProject();
  const [, scrollTo] = useWindowScroll();
  const versions = api.useQuery("get", "/api/projects/{id}/versions/", at(id)).data?.results ?? [];
  const start = api.useMutation("post", "/api/projects/{id}/augmentations/", {
    meta: { ownError: true },
    onSuccess(job) {
      onStarted(job.id);
      scrollTo({ y: 0 });
    },
  });
  const { steps, version, seed, factor = DEFAULT_FACTOR } = plan;
  const body = { steps, version, seed, factor } as Schemas["NewAugmentationRequest"];
  const train = versions.find(({ number }) => number === version)?.images.train;
  const frozen = versions
    .filter(({ parent }) => !parent)
    .map(({ number }) => ({ value: String(number), label: words.version(number) }));
  const whole = (name: "factor" | "seed") => ({
    value: plan[name] ?? "",
    onChange: (value: number | string) => onChange({ [name]: value === "" ? undefined : Number(value) }),
    allowDecimal: false,
    allowNegative: false,
  });
  return (
    <Panel>
      <Form onSubmit={() => start.mutate({ ...at(id), body })}>
        <Stack gap="sm">
          <Select
            label={words.source}
            data={[{ value: "now", label: words.current }, ...frozen]}
            value={String(version ?? "now")}
            allowDeselect={false}
            onChange={(value) => onChange({ version: Number(value) || undefined })}
          />
          <Group grow>
            <NumberInput
              label={words.factor}
              placeholder={String(DEFAULT_FACTOR)}
              startValue={DEFAULT_FACTOR}
              min={2}
              {...whole("factor")}
            />
            <NumberInput label={words.seed} placeholder="0" {...whole("seed")} />
          </Group>
          <Text size="xs" c="dimmed">
            {train ? words.outcome(train, factor) : words.copies(factor)}
          </Text>
          <Refusal error={start.error} />
          <Button type="submit" loading={start.isPending} disabled={!steps?.length}>
            {words.start}
          </Button>
        </Stack>
      </Form>
    </Panel>
  );
}

type Made = { id: number; number: number; images: { train: number } };

export function MultiplyOutcome({ id }: { id: number }) {
  const { params } = useProject();
  const job = useJob(id);
  if (job?.kind !== "augment") return null;
  const made = job.result as Made | null;
  return (
    <Panel>
      <JobStatus job={job} />
      {made && (
        <Group gap="xs">
          <Text fw={500} flex="1 1 260px">
            {words.ready(made.number, made.images.train)}
          </Text>
          <ExportButton version={made.number} />
          <ButtonLink
            variant="default"
            to="/projects/$projectId/train"
            params={params}
            search={{ version: made.number }}
          >
            {words.train}
          </ButtonLink>
          <ButtonLink to="/projects/$projectId/versions/$versionId" params={{ ...params, versionId: made.id }}>
            {words.browse}
          </ButtonLink>
        </Group>
      )}
    </Panel>
  );
}
