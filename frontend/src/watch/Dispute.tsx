import { Badge, Button, Group, Text, TextInput } from "@mantine/core";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { TextLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { moment } from "@/text/format";

const words = text.watch.dispute;

/** For a row of a list, which stays as it is afterwards, however many parts have come meanwhile. */
export function DisputeButton({ part }: { part: Schemas["LoggedPart"] }) {
  const { can } = useProject();
  const send = api.useMutation("post", "/api/parts/{id}/dispute/", { meta: { quiet: true } });
  if (part.dispute || send.isSuccess) return <Badge miw="max-content">{words.done}</Badge>;
  return (
    can("operate") && (
      <Button
        size="compact-sm"
        variant="subtle"
        title={words.hint}
        aria-label={words.sendPart(part.part)}
        loading={send.isPending}
        onClick={() => send.mutate({ ...at(part.id), body: { note: "" } })}
      >
        {words.send}
      </Button>
    )
  );
}

export function DisputePanel({ part }: { part: Schemas["PartInFull"] }) {
  const { can, params } = useProject();
  const send = api.useMutation("post", "/api/parts/{id}/dispute/");
  if (part.dispute) {
    const { by, time, note, images } = part.dispute;
    return (
      <Panel title={words.done} hint={words.by(by, moment(time))}>
        <Text size="sm" component="div" style={{ overflowWrap: "anywhere" }}>
          {note && (
            <Text inherit mb="xs">
              “{note}”
            </Text>
          )}
          {images.map(({ id, view, labelled }) => (
            <div key={view}>
              <TextLink to="/projects/$projectId/images/$imageId" params={{ ...params, imageId: id }}>
                {view}
              </TextLink>{" "}
              {labelled ? words.known : words.queued}
            </div>
          ))}
        </Text>
      </Panel>
    );
  }
  if (!can("operate")) return null;
  if (!part.pictured.length) return <Panel title={words.title} hint={words.nothing} />;
  return (
    <Panel title={words.title} hint={words.hint}>
      <Form onSubmit={(field) => send.mutate({ ...at(part.id), body: { note: field("note") } })}>
        <Group align="flex-end" gap="xs">
          <TextInput name="note" label={words.note} maxLength={500} flex={1} />
          <Button type="submit" loading={send.isPending}>
            {words.send}
          </Button>
        </Group>
      </Form>
    </Panel>
  );
}
