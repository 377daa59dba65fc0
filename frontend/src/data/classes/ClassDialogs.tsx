import { Alert, Checkbox, ColorInput, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useClasses, useProject } from "@/app/session";
import { text } from "@/text";
import { ClassSelect } from "../ClassSelect";
import { Dialog } from "../Dialog";

const words = text.data.classes;

export type LabelClass = Schemas["Class"];
type Props = { row: LabelClass; onClose: () => void };

/** Adds a class if there is no `row`. */
export function EditDialog({ row, onClose }: { row?: LabelClass; onClose: () => void }) {
  const project = useProject();
  const options = { meta: { ownError: true }, onSuccess: onClose };
  const create = api.useMutation("post", "/api/projects/{id}/classes/", options);
  const update = api.useMutation("patch", "/api/classes/{id}/", options);
  const request = row ? update : create;
  return (
    <Dialog
      title={row ? words.editTitle : words.add}
      action={row ? text.app.save : words.add}
      request={request}
      onClose={onClose}
      onSubmit={(field) => {
        const [name, description, colour] = [field("name"), field("description"), field("colour") || undefined];
        request.mutate({ ...at((row ?? project).id), body: { name, description, colour, defect: !field("harmless") } });
      }}
    >
      <TextInput name="name" label={words.name} defaultValue={row?.name} required maxLength={200} data-autofocus />
      <ColorInput
        name="colour"
        label={words.colour}
        defaultValue={row?.colour}
        placeholder={text.app.auto}
        withEyeDropper={false}
      />
      <Textarea
        name="description"
        label={words.description}
        description={words.descriptionHint}
        defaultValue={row?.description}
        {...{ autosize: true, minRows: 2, maxRows: 8, maxLength: 5000 }}
      />
      <Checkbox
        name="harmless"
        label={words.harmless}
        description={words.harmlessHint}
        defaultChecked={row && !row.defect}
      />
    </Dialog>
  );
}

export function MergeDialog({ row, onClose }: Props) {
  const others = useClasses().filter(({ id }) => id !== row.id);
  const [name, setName] = useState<string | null>(null);
  const target = others.find((other) => other.name === name);
  const merge = api.useMutation("post", "/api/classes/{id}/merge/", { meta: { ownError: true }, onSuccess: onClose });
  return (
    <Dialog
      {...{ ...words.merge, title: words.merge.title(row.name), request: merge, disabled: !target, onClose }}
      onSubmit={() => target && merge.mutate({ ...at(row.id), body: { into: target.id } })}
    >
      <ClassSelect classes={others} label={words.merge.into} value={name} onChange={setName} />
      {target && target.defect !== row.defect && (
        <Alert color="yellow">{target.defect ? words.merge.becomesDefect : words.merge.becomesHarmless}</Alert>
      )}
    </Dialog>
  );
}

export function RemoveDialog({ row, onClose }: Props) {
  const remove = api.useMutation("delete", "/api/classes/{id}/", { meta: { ownError: true }, onSuccess: onClose });
  return (
    <Dialog
      {...{ ...words.remove, title: words.remove.title(row.name), request: remove, danger: true, onClose }}
      onSubmit={() => remove.mutate(at(row.id))}
    />
  );
}
