import { Badge, Code, Stack, Table, Text } from "@mantine/core";
import { IconServerOff } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { api, type Schemas } from "@/api/client";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { Failure, Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { bytes, count, duration, percent } from "@/text/format";

const words = text.jobs.workers;
const SILENT_FROM = 20; // seconds

function PlacedJob({ job: { kind, progress, origin } }: { job: Schemas["PlacedJob"] }) {
  const title = [text.jobs.kinds[kind] ?? kind, origin?.subject].filter(Boolean).join(": ");
  const details = [origin?.project_name ?? words.elsewhere, origin?.creator, progress && percent(progress)];
  return (
    <Text size="sm" style={{ overflowWrap: "anywhere" }}>
      {origin ? (
        <TextLink to="/projects/$projectId/jobs" params={{ projectId: origin.project }}>
          {title}
        </TextLink>
      ) : (
        title
      )}
      <Text span inherit c="dimmed">
        {` · ${details.filter(Boolean).join(" · ")}`}
      </Text>
    </Text>
  );
}

const queueName = (name: Schemas["QueueState"]["name"]) => (
  <>
    {words.queues[name]} <Code>{name}</Code>
  </>
);

function Queues({ queues }: { queues: Schemas["QueueState"][] }) {
  const body = queues.map(({ name, slots, on_gpu: onGpu, running, waiting, next }) => [
    queueName(name),
    slots ? words.runsOn(slots, onGpu) : <Badge color="red">{words.unserved}</Badge>,
    count(running),
    <Stack key="waiting" gap={2}>
      {!waiting && count(0)}
      {next.map((job, place) => (
        <PlacedJob key={place} job={job} />
      ))}
      {waiting > next.length && words.more(waiting - next.length)}
    </Stack>,
  ]);
  return (
    <Panel title={words.queuesTitle}>
      <Rows head={words.queueColumns} body={body} widths={["24%", "18%", "12%"]} />
    </Panel>
  );
}

function Rows({ head, body, widths }: { head: string[]; body: ReactNode[][]; widths: string[] }) {
  return (
    <Table layout="fixed">
      <Table.Thead>
        <Table.Tr>
          {head.map((title, column) => (
            <Table.Th key={title} w={widths[column]}>
              {title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {body.map((cells, row) => (
          <Table.Tr key={row} style={{ verticalAlign: "top" }}>
            {cells.map((cell, column) => (
              <Table.Td key={column}>{cell}</Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Health({ worker: { lost, silent_seconds: silence } }: { worker: Schemas["WorkerState"] }) {
  if (lost) return <Badge color="red">{words.lost(duration(silence))}</Badge>;
  if (silence >= SILENT_FROM) return <Badge color="orange">{words.silent(duration(silence))}</Badge>;
  return <Badge color="teal">{words.alive}</Badge>;
}

function Worker({ worker }: { worker: Schemas["WorkerState"] }) {
  const body = worker.slots.map(({ queue, gpu, takes, job }) => [
    queueName(queue),
    gpu ? words.gpu(gpu.number, gpu.name, bytes(gpu.memory)) : words.cpu,
    job ? (
      <PlacedJob job={job} />
    ) : (
      <Text size="sm" c="dimmed">
        {takes.length ? words.idle : words.standby}
      </Text>
    ),
  ]);
  return (
    <Panel
      title={worker.host}
      hint={words.hardware(worker.processor, worker.cores, bytes(worker.memory))}
      actions={<Health worker={worker} />}
    >
      {!worker.lost && <Rows head={words.slotColumns} body={body} widths={["24%", "30%"]} />}
    </Panel>
  );
}

export default function WorkersPage() {
  const { data, error } = api.useQuery("get", "/api/workers/", {}, { refetchInterval: 2000 });
  if (!data) return error ? <Failure error={error} /> : <Waiting />;
  return (
    <Page title={words.title} hint={words.hint}>
      <Refusal error={error} />
      <Queues queues={data.queues} />
      {data.workers.every((worker) => worker.lost) && <EmptyState icon={IconServerOff} {...words.none} />}
      {data.workers.map((worker) => (
        <Worker key={worker.id} worker={worker} />
      ))}
    </Page>
  );
}
