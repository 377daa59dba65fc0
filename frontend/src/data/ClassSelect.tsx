import { Select, type SelectProps } from "@mantine/core";
import { ClassName } from "@/components/ClassName";
import { text } from "@/text";
import { useColours } from "./useColours";

type Props = SelectProps & { classes: readonly { name: string; colour: string }[] };

/** Its value is a class's name. */
export function ClassSelect({ classes, ...select }: Props) {
  const colourOf = useColours(classes);
  return (
    <Select
      aria-label={select.label ? undefined : text.data.filters.class}
      placeholder={text.data.filters.class}
      searchable={classes.length > 10}
      data={classes.map(({ name }) => name).sort(new Intl.Collator(undefined, { numeric: true }).compare)}
      renderOption={({ option }) => <ClassName name={option.value} colour={colourOf(option.value)} />}
      {...select}
    />
  );
}
