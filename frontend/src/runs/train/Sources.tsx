import { Select, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";
import type { TrainForm } from "../routes";

type Props = {
  form: TrainForm;
  change: (change: TrainForm) => void;
  defaults: Schemas["TrainingDefaults"];
  canStart: boolean;
  children: ReactNode;
};

const words = text.runs.train;
const hintBelow = { inputWrapperOrder: ["label" as const, "input" as const, "description" as const] };

/** The data, the model to start from and the name. The recipe's main settings stand between them. */
export function Sources({ form, change, defaults, canStart, children }: Props) {
  const { id } = useProject();
  const versions = api.useQuery("get", "/api/projects/{id}/versions/", at(id)).data?.results ?? [];
  const params = { path: { id }, query: { limit: 1000 } };
  const models = api.useQuery("get", "/api/projects/{id}/models/", { params }).data?.results ?? [];
  const data = [
    { value: "now", label: words.labelsNow(defaults.labelled) },
    ...(defaults.approved ? [{ value: "approved", label: words.approvedNow(defaults.approved) }] : []),
    ...versions.map(({ number, images, parent }) => ({
      value: String(number),
      label: words.frozen(number, images.train, parent !== null),
    })),
  ];
  return (
    <>
      <Select
        {...hintBelow}
        {...words.data}
        data={data}
        allowDeselect={false}
        value={String(form.version ?? (form.approved ? "approved" : "now"))}
        onChange={(value) =>
          change({ version: Number(value) || undefined, approved: value === "approved" || undefined })
        }
      />
      {children}
      {canStart && (
        <Select
          {...hintBelow}
          {...words.from}
          searchable
          clearable
          data={models
            .filter((model) => model.runnable)
            .map((model) => ({ value: String(model.id), label: model.label }))}
          value={form.from ? String(form.from) : null}
          onChange={(value) => change({ from: Number(value) || undefined })}
        />
      )}
      <TextInput
        {...hintBelow}
        {...words.name}
        placeholder={form.preset ?? form.recipe ?? defaults.recipe}
        maxLength={100}
        value={form.name ?? ""}
        onChange={(event) => change({ name: event.currentTarget.value || undefined })}
      />
    </>
  );
}
