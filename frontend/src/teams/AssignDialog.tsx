import { Button, Checkbox, Group, Modal, NumberInput, SimpleGrid, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { text } from "@/text";

export type Filters = Schemas["AssignmentRequest"]["filters"];

const words = text.teams.assign;

export function useAssign(onDone?: () => void) {
  return api.useMutation("post", "/api/projects/{id}/assignments/", {
    onSuccess({ changed }, { body }) {
      notifications.show({ message: body.people.length ? words.assigned(changed) : words.freed(changed) });
      onDone?.();
    },
  });
}

/** Assigns the images that `filters` names or, without it, a number of images from the pool. */
export function AssignDialog({ filters, onClose, onDone }: { filters?: Filters; onClose(): void; onDone(): void }) {
  const { id } = useProject();
  const { people = [], pool = 0 } = api.useQuery("get", "/api/projects/{id}/assignments/", at(id)).data ?? {};
  const [chosen, choose] = useState<string[]>([]);
  const [typed, type] = useState<number | string>();
  const assign = useAssign(onDone);
  const count = Number(typed ?? pool);
  const send = (people: number[]) =>
    assign.mutate({ ...at(id), body: { people, ...(filters ? { filters } : { count }) } });
  return (
    <Modal opened onClose={onClose} title={filters ? words.selection : words.share}>
      <Form onSubmit={() => send(chosen.map(Number))}>
        <Stack>
          {!filters && (
            <NumberInput
              label={words.howMany}
              description={words.inPool(pool)}
              min={1}
              max={pool}
              allowDecimal={false}
              value={typed ?? pool}
              onChange={type}
            />
          )}
          <Checkbox.Group label={words.people} description={words.evenly} value={chosen} onChange={choose}>
            <SimpleGrid cols={2} spacing="xs" mt="xs">
              {people.map((person) => (
                <Checkbox key={person.id} value={String(person.id)} label={person.name} />
              ))}
            </SimpleGrid>
          </Checkbox.Group>
          {filters && (
            <Text size="xs" c="dimmed">
              {words.left}
            </Text>
          )}
          <Group justify="flex-end">
            {filters && (
              <Button variant="default" disabled={assign.isPending} onClick={() => send([])}>
                {words.unassign}
              </Button>
            )}
            <Button type="submit" disabled={!chosen.length || !(filters || count)} loading={assign.isPending}>
              {filters ? words.action : words.confirmShare}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Modal>
  );
}
