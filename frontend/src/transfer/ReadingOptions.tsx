import { Checkbox, MultiSelect, Select, TextInput } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Panel } from "@/components/Page";
import { text } from "@/text";

type Options = Schemas["ImportOptions"];
type Props = { read: Schemas["ReadReport"]; options: Options; onChange: (options: Options) => void };

/** The choices that these files leave open. Each change reads them again. */
export function ReadingOptions({ read, options, onChange }: Props) {
  const words = text.transfer.options;
  const set = (change: Options) => onChange({ ...options, ...change });
  const flag = (
    name: "empty_is_good" | "group_by_folder" | "folders_are_classes",
    checked = options[name] ?? false,
  ) => ({
    checked,
    onChange: () => set({ [name]: !checked }),
  });
  return (
    <Panel title={words.title}>
      {read.class_attributes.some((name) => name !== read.class_attribute || options.class_attribute) && (
        <Select
          label={words.classAttribute}
          data={read.class_attributes}
          value={options.class_attribute || read.class_attribute || null}
          onChange={(name) => set({ class_attribute: name ?? "" })}
        />
      )}
      {read.empty_entries > 0 && (
        <Checkbox
          label={words.emptyIsGood}
          description={words.emptyIsGoodHint(read.empty_entries)}
          {...flag("empty_is_good")}
        />
      )}
      <Checkbox
        label={words.foldersAreClasses}
        {...flag("folders_are_classes", options.folders_are_classes ?? "folders" in read.formats)}
      />
      {read.class_folders.length > 0 && (
        <MultiSelect
          label={words.goodFolders}
          data={[...new Set(read.class_folders.map(({ name }) => name))]}
          value={options.good_folders ?? read.class_folders.flatMap(({ name, good }) => (good ? [name] : []))}
          onChange={(names) => set({ good_folders: names })}
        />
      )}
      <Checkbox label={words.groupByFolder} description={words.groupHint} {...flag("group_by_folder")} />
      <TextInput
        label={words.groupPattern}
        description={words.groupPatternHint}
        placeholder="{group}_*"
        defaultValue={options.group_pattern}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        onBlur={({ currentTarget: { value } }) =>
          value !== (options.group_pattern ?? "") && set({ group_pattern: value })
        }
      />
      <Select
        label={words.encoding}
        description={words.encodingHint}
        placeholder={text.app.auto}
        data={Object.entries(words.encodings).map(([value, label]) => ({ value, label }))}
        value={options.encoding || null}
        onChange={(encoding) => set({ encoding: encoding ?? "" })}
        clearable
      />
    </Panel>
  );
}
