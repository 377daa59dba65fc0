import { Alert, Button, Group, NumberInput, SimpleGrid, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { Panel } from "@/components/Page";
import { Confirm } from "@/teams/Confirm";
import { text } from "@/text";
import { bytes, moment } from "@/text/format";
import { StationFrame, useStation } from "./StationFrame";

type Kept = Schemas["KeptParts"];
type Limits = Record<string, Kept["limits"]>;

const words = text.watch.retention;
const LIMITS = ["record_days", "record_megabytes", "picture_days", "picture_megabytes"] as const;

function Shelf({ kept, what }: { kept: Kept; what: "record" | "picture" }) {
  const { can } = useProject();
  const [title, oldest, size] = [words[`${what}s`], kept[`oldest_${what}`], bytes(kept[`${what}_bytes`])];
  const held = what === "record" ? words.keptRecords(kept.records, size) : size;
  return (
    <div role="group" aria-label={title}>
      <Text size="sm" fw={600}>
        {title}
      </Text>
      <Text size="xs" c="dimmed" mb={6}>
        {oldest ? words.kept(held, moment(oldest)) : words.empty}
      </Text>
      <Group grow gap="xs">
        {(["days", "megabytes"] as const).map((unit) => (
          <NumberInput
            key={unit}
            name={`${kept.verdict} ${what}_${unit}`}
            label={words[unit]}
            labelProps={{ fw: 400 }}
            defaultValue={kept.limits[`${what}_${unit}`]}
            min={what === "record" ? 1 : 0}
            allowDecimal={false}
            required
            withAsterisk={false}
            readOnly={!can("manage_stations")}
          />
        ))}
      </Group>
    </div>
  );
}

export default function RetentionPage() {
  const [{ id }, { can }] = [useStation(), useProject()];
  const { kept, disk_short } = api.useSuspenseQuery("get", "/api/stations/{id}/retention/", at(id)).data;
  const [lowered, setLowered] = useState<Limits>();
  const change = api.useMutation("put", "/api/stations/{id}/retention/", {
    onSuccess: () => notifications.show({ message: text.app.saved }),
  });
  const save = (limits: Limits) => change.mutate({ ...at(id), body: { limits } });
  const submit = (field: (name: string) => string) => {
    const typed = (verdict: string) =>
      Object.fromEntries(LIMITS.map((name) => [name, Number(field(`${verdict} ${name}`))]));
    const limits = Object.fromEntries(kept.map(({ verdict }) => [verdict, typed(verdict)])) as Limits;
    const lower = kept.some(({ verdict, limits }) =>
      LIMITS.some((name) => Number(typed(verdict)[name]) < limits[name]),
    );
    (lower ? setLowered : save)(limits);
  };
  const most = kept.reduce(
    (sum, { limits }) => sum + limits.record_megabytes + (limits.picture_days && limits.picture_megabytes),
    0,
  );
  return (
    <StationFrame tab="retention">
      {disk_short && <Alert color="orange">{words.diskShort}</Alert>}
      <Text size="sm">
        {words.most(bytes(most * 1e6))} {words.hint}
      </Text>
      <Form key={JSON.stringify(kept.map(({ limits }) => limits))} onSubmit={submit}>
        <Stack>
          <SimpleGrid cols={{ base: 1, md: 3 }}>
            {kept.map((each) => (
              <Panel key={each.verdict} title={words.shelves[each.verdict]}>
                <Shelf kept={each} what="record" />
                <Shelf kept={each} what="picture" />
              </Panel>
            ))}
          </SimpleGrid>
          {can("manage_stations") && (
            <Group justify="space-between">
              <Text size="sm" c="dimmed">
                {words.zero}
              </Text>
              <Button type="submit" loading={change.isPending}>
                {text.app.save}
              </Button>
            </Group>
          )}
        </Stack>
      </Form>
      {lowered && <Confirm {...words.confirm} onClose={() => setLowered(undefined)} onConfirm={() => save(lowered)} />}
    </StationFrame>
  );
}
