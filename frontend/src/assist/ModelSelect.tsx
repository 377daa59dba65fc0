import { Select, type SelectProps } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { text } from "@/text";

type Props = SelectProps & {
  models: readonly Schemas["ModelLink"][];
  /** The words for choosing no model, which gives the value "0". */
  none?: string;
};

/** The form's field `model`. The newest is chosen at first. */
export function ModelSelect({ models, none, ...props }: Props) {
  const data = models.map(({ id, label }) => ({ value: String(id), label }));
  if (none) data.push({ value: "0", label: none });
  return (
    <Select
      name="model"
      label={text.assist.model}
      defaultValue={data[0]?.value}
      allowDeselect={false}
      data={data}
      {...props}
    />
  );
}
