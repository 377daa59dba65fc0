import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { at, client, dataOf, type Schemas } from "@/api/client";
import type { paths } from "@/api/schema";
import { useProject } from "@/app/session";
import { text } from "@/text";

type Path = Extract<keyof paths, `/api/projects/{id}/bulk/${string}`>;
type Name = Path extends `/api/projects/{id}/bulk/${infer Last}/` ? Last : never;
type Body<N extends Name> =
  paths[`/api/projects/{id}/bulk/${N}/`]["post"]["requestBody"]["content"]["application/json"];
type Words = { done: (count: number) => string; skipped?: (count: number) => string };
export type Change = { [N in Name]: { name: N; body: Body<N>; words: Words; undo?: Change } }[Name];

export type Bulk = ReturnType<typeof useBulk>;

/** Sends a change of many images, and says what came of it. A change of labels can always be undone. */
export function useBulk(onDone?: () => void) {
  const { id } = useProject();
  const bulk = useMutation({
    mutationFn: ({ name, body }: Change) =>
      dataOf(client.POST(`/api/projects/{id}/bulk/${name}/`, { ...at(id), body: body as never })),
    onSuccess: (outcome, change) => {
      report(outcome, change);
      onDone?.();
    },
  });

  function report({ changed, skipped, revisions }: Schemas["BulkOutcome"], { name, words, ...change }: Change) {
    const relabelled = revisions.length > 0 && name !== "undo";
    const undo = relabelled
      ? ({ name: "undo", body: { revisions }, words: text.data.bulk.undone } as const)
      : change.undo;
    const sentences = [changed && words.done(changed), skipped && words.skipped?.(skipped)].filter(Boolean);
    const note = notifications.show({
      color: skipped ? "yellow" : undefined,
      autoClose: 12_000,
      message: (
        <Group justify="space-between" wrap="nowrap">
          <Text inherit>{sentences.join(" ") || text.data.bulk.unchanged}</Text>
          {undo && changed > 0 && (
            <Button
              {...{ size: "compact-sm", variant: "light", flex: "none" }}
              onClick={() => {
                notifications.hide(note);
                bulk.mutate(undo);
              }}
            >
              {text.data.bulk.undo}
            </Button>
          )}
        </Group>
      ),
    });
  }
  return bulk;
}
