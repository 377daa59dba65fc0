/** Choosing the images that settings are tried on. */
import { Button, Group, Select } from "@mantine/core";
import { IconArrowsShuffle, IconPhoto, IconSearch } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { text } from "@/text";
import { useSettled } from "./steps";

/** One image by its id, or else a numbered draw of random ones. */
export type Choice = { image?: number; draw?: number };
export type Example = { id: number; name: string };

const words = text.augment.preview;

/** Undefined while loading. Images whose names hold `name` are preferred. */
export function useExamples({ image, draw = 0 }: Choice, count: number, name?: string): Example[] | undefined {
  const params = { path: { id: useProject().id }, query: { draw, count, name } };
  const drawn = api.useQuery("get", "/api/projects/{id}/examples/", { params }, { placeholderData: keepPreviousData });
  const chosen = api.useQuery("get", "/api/images/{id}/", at(image ?? 0), { enabled: !!image, throwOnError: true });
  return chosen.data ? [chosen.data] : image ? undefined : drawn.data;
}

type PickerProps = { choice: Choice; onChange: (choice: Choice) => void; shuffleLabel: string; children?: ReactNode };

export function ExamplePicker({ choice, onChange, shuffleLabel, children }: PickerProps) {
  const [search, setSearch] = useState("");
  const params = { path: { id: useProject().id }, query: { name: useSettled(search) || undefined, limit: 20 } };
  const matches = api.useQuery("get", "/api/projects/{id}/images/", { params }, { placeholderData: keepPreviousData });
  return (
    <Group gap="xs">
      <Select
        flex="1 1 160px"
        maw={320}
        searchable
        aria-label={words.find}
        placeholder={words.find}
        nothingFoundMessage={words.noMatch}
        leftSection={<IconSearch size={15} />}
        data={matches.data?.results.map(({ id, name }) => ({ value: String(id), label: name }))}
        value={null}
        searchValue={search}
        onSearchChange={setSearch}
        onChange={(id) => onChange({ draw: choice.draw, image: Number(id) })}
      />
      <Button
        variant="default"
        leftSection={<IconArrowsShuffle size={15} />}
        onClick={() => onChange({ draw: (choice.draw ?? 0) + 1, image: undefined })}
      >
        {shuffleLabel}
      </Button>
      <Group ml="auto">{children}</Group>
    </Group>
  );
}

/** Shows its children if the project has images, and otherwise what to do about it. */
export function NeedsImages({ children }: { children: ReactNode }) {
  const { id, params, can } = useProject();
  const query = { params: { path: { id }, query: { count: 1 } } };
  if (api.useSuspenseQuery("get", "/api/projects/{id}/examples/", query).data.length) return children;
  return (
    <EmptyState icon={IconPhoto} {...text.augment.noImages}>
      {can("manage_data") && (
        <ButtonLink to="/projects/$projectId/import" params={params}>
          {text.augment.importImages}
        </ButtonLink>
      )}
    </EmptyState>
  );
}
