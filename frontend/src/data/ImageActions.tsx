import { Button, Checkbox, Loader, Radio, SegmentedControl, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { useClasses, useProject } from "@/app/session";
import { ApproveButton } from "@/teams/ApproveButton";
import { AssignButton } from "@/teams/AssignButton";
import { text } from "@/text";
import { ExportButton } from "@/transfer/ExportButton";
import { ClassSelect } from "./ClassSelect";
import { Dialog } from "./Dialog";
import { optionsOf } from "./FilterBar";
import type { ImageFilters } from "./filters";
import type { Bulk, Change } from "./useBulk";

const words = text.data.bulk;
export const ACTION = { size: "xs", variant: "default" } as const;

type Props = { ids: number[]; filters: ImageFilters; all: boolean; bulk: Bulk };
type DialogProps = { ids: number[]; send: (change: Change) => void; onClose: () => void };

const DIALOGS = { tag: TagDialog, split: SplitDialog, group: GroupDialog, purge: PurgeDialog };

/** What can be done with selected images. `all` says that they are all that match the filters. */
export function ImageActions({ ids, filters, all, bulk }: Props) {
  const { can } = useProject();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Open = open && DIALOGS[open];
  function send(change: Change) {
    setOpen(undefined);
    bulk.mutate(change);
  }
  const toBin: Change = { name: "bin", body: { ids }, words: words.bin };
  const restore: Change = { name: "restore", body: { ids }, words: words.restore };
  const button = (name: keyof typeof DIALOGS | "good" | "bin" | "restore", change?: Change) => (
    <Button
      {...ACTION}
      key={name}
      c={name === "purge" ? "red" : undefined}
      disabled={bulk.isPending}
      onClick={() => (change ? send(change) : setOpen(name as keyof typeof DIALOGS))}
    >
      {words[name].action}
    </Button>
  );
  const those = all ? filters : { ids };
  return (
    <>
      {filters.bin ? (
        can("manage_data") && [button("restore", { ...restore, undo: toBin }), button("purge")]
      ) : (
        <>
          {can("review") && [button("good", { name: "good", body: { ids }, words: words.good }), button("tag")]}
          {can("manage_data") && [button("split"), button("group")]}
          <ApproveButton {...ACTION} filters={those} />
          <AssignButton {...ACTION} leftSection={null} filters={those} />
          <ExportButton {...ACTION} leftSection={null} filters={those} />
          {can("manage_data") && button("bin", { ...toBin, undo: restore })}
        </>
      )}
      {bulk.isPending && <Loader size="xs" aria-label={text.app.loading} />}
      {Open && <Open ids={ids} send={send} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function TagDialog({ ids, send, onClose }: DialogProps) {
  const classes = useClasses();
  const [name, setName] = useState<string | null>(null);
  const [way, setWay] = useState<"add" | "remove">("add");
  const class_id = classes.find((row) => row.name === name)?.id ?? 0;
  return (
    <Dialog
      {...{ title: words.tag.title(ids.length), hint: words.tag.hint, action: words.tag[way], onClose }}
      disabled={!class_id}
      onSubmit={() => send({ name: "tag", body: { ids, class_id, present: way === "add" }, words: words.tag })}
    >
      <ClassSelect classes={classes} value={name} onChange={setName} data-autofocus />
      <Radio.Group value={way} onChange={(next) => setWay(next as typeof way)}>
        <Group>
          <Radio value="add" label={words.tag.add} />
          <Radio value="remove" label={words.tag.remove} />
        </Group>
      </Radio.Group>
    </Dialog>
  );
}

function SplitDialog({ ids, send, onClose }: DialogProps) {
  const [split, setSplit] = useState<keyof typeof text.data.splits>("train");
  return (
    <Dialog
      {...{ ...words.split, title: words.split.title(ids.length), onClose }}
      onSubmit={(field) =>
        send({ name: "split", body: { ids, split, move_settled: !!field("settled") }, words: words.split })
      }
    >
      <SegmentedControl
        data={optionsOf(text.data.splits)}
        value={split}
        onChange={(next) => setSplit(next as typeof split)}
      />
      <Checkbox name="settled" label={words.split.settled} description={words.split.settledHint} />
    </Dialog>
  );
}

function GroupDialog({ ids, send, onClose }: DialogProps) {
  return (
    <Dialog
      {...{ ...words.group, title: words.group.title(ids.length), onClose }}
      onSubmit={(field) => send({ name: "group", body: { ids, group: field("group") }, words: words.group })}
    >
      <TextInput name="group" label={text.data.filters.group} description={words.group.empty} data-autofocus />
    </Dialog>
  );
}

function PurgeDialog({ ids, send, onClose }: DialogProps) {
  return (
    <Dialog
      {...{ ...words.purge, title: words.purge.title(ids.length), onClose }}
      danger
      onSubmit={() => send({ name: "delete", body: { ids }, words: words.purge })}
    />
  );
}
