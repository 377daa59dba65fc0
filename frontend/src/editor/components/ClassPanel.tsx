import { Button, Group, Kbd, Text, TextInput, Title } from "@mantine/core";
import { IconSquareRoundedFilled, IconTag } from "@tabler/icons-react";
import { useEffect, useRef, useState, useSyncExternalStore, type KeyboardEvent, type RefObject } from "react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";
import type { LabelClass } from "../Editor";
import css from "../editor.module.css";
import { ClassGuide } from "./ClassGuide";
import { useEditorContext, useEditorState } from "./context";

const words = text.editor.classes;

/** Names that are, or start with, the typed text come first. */
function matching(classes: readonly LabelClass[], typed: string): readonly LabelClass[] {
  const wanted = typed.toLowerCase();
  const rank = ({ name }: LabelClass) =>
    name.toLowerCase() === wanted ? -1 : Math.sign(name.toLowerCase().indexOf(wanted));
  return classes.filter(({ name }) => name.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
}

export function ClassPanel({ searchBox }: { searchBox: RefObject<HTMLInputElement | null> }) {
  const project = useProject();
  const { editor, view } = useEditorContext();
  const [classes, classId] = [useEditorState("classes"), useEditorState("classId")];
  const [search, setSearch] = useState({ typed: "", candidate: 0 });
  const name = search.typed.trim();
  const shown = matching(classes, name);
  const mayAdd = project.can("manage_data");
  const offersNew = mayAdd && !!name && !classes.some((entry) => entry.name.toLowerCase() === name.toLowerCase());

  function choose(id: number) {
    editor.chooseClass(id);
    setSearch({ typed: "", candidate: 0 });
    view.focus();
  }
  const creation = api.useMutation("post", "/api/projects/{id}/classes/", {
    onSuccess(created) {
      editor.set({ classes: [...editor.state.classes, created] });
      choose(created.id);
    },
  });
  const add = () => creation.mutate({ ...at(project.id), body: { name } });

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const [step, found] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], shown[search.candidate]];
    const options = shown.length + Number(offersNew);
    if (step && options) setSearch({ ...search, candidate: (search.candidate + step + options) % options });
    if (event.key === "Enter" && found) choose(found.id);
    if (event.key === "Enter" && !found && offersNew) add();
    if (event.key === "Escape") {
      setSearch({ typed: "", candidate: 0 });
      view.focus();
    }
  }

  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const row = list.current?.querySelector("[data-candidate]") ?? list.current?.querySelector("[data-chosen]");
    row?.scrollIntoView({ block: "nearest" });
  }, [classId, search]);

  const chosen = classes.find(({ id }) => id === classId);
  const label = mayAdd ? words.findOrAdd : words.find;
  return (
    <section className={css.section} aria-label={words.title}>
      <Group justify="space-between" wrap="nowrap">
        <Title order={2} fz="sm">
          {words.title}
        </Title>
        {project.can("label") && <Purpose />}
      </Group>
      <TextInput
        ref={searchBox}
        size="xs"
        placeholder={label}
        aria-label={label}
        rightSection={<Kbd size="xs">/</Kbd>}
        value={search.typed}
        onChange={(event) => setSearch({ typed: event.target.value, candidate: 0 })}
        onKeyDown={onKeyDown}
      />
      <div ref={list} style={{ maxHeight: "min(34vh, 308px)", overflowY: "auto" }}>
        {shown.map((entry, i) => (
          <div
            key={entry.id}
            className={css.row}
            data-chosen={entry === chosen || undefined}
            data-candidate={(i === search.candidate && (!!name || i > 0)) || undefined}
          >
            <button aria-pressed={entry === chosen} title={entry.description} onClick={() => choose(entry.id)}>
              <span className={css.detail}>{"1234567890"[classes.indexOf(entry)]}</span>
              <IconSquareRoundedFilled size={13} color={entry.colour} />
              <span className={css.name}>{entry.name}</span>
            </button>
            {project.can("label") && <TagButton entry={entry} />}
          </div>
        ))}
      </div>
      {offersNew && (
        <Button
          size="compact-sm"
          variant={search.candidate === shown.length ? "filled" : "light"}
          loading={creation.isPending}
          onClick={add}
        >
          {words.add(name)}
        </Button>
      )}
      {!shown.length && !offersNew && (
        <Text size="xs" c="dimmed">
          {classes.length ? words.noMatch : mayAdd ? words.none : words.noneAndMayNot}
        </Text>
      )}
      {chosen && <ClassGuide entry={chosen} />}
    </section>
  );
}

function Purpose() {
  const [{ length }, justDrawn] = [useEditorState("selected"), useEditorState("justDrawn")];
  const selected = justDrawn ? 0 : length;
  return (
    <Text size="xs" c={selected ? "var(--mantine-primary-color-light-color)" : "dimmed"} fw={selected ? 600 : 400}>
      {selected ? words.forSelected(selected) : words.forNext}
    </Text>
  );
}

function TagButton({ entry: { id, name } }: { entry: LabelClass }) {
  const { editor } = useEditorContext();
  const tagged = useSyncExternalStore(editor.subscribe, () =>
    editor.state.labels.tags.some(({ class_id }) => class_id === id),
  );
  return (
    <button
      aria-pressed={tagged}
      aria-label={words.tag(name)}
      title={words.tag(name)}
      onClick={() => editor.toggleTag({ class: name, class_id: id })}
    >
      <IconTag size={15} />
    </button>
  );
}
