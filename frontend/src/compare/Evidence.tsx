import { ActionIcon, Badge, Box, Flex, Group, Modal, Stack, Text, UnstyledButton } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconChevronLeft, IconChevronRight, IconPencil, IconPhotoOff } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { coloursOf, Overlay, thumbnailUrl } from "@/components/Overlay";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { isShape, SideBySide } from "./SideBySide";
import { selectionOf, useCompareState, type Comparison, type Focus } from "./state";

const PAGE = 8;
const words = text.compare.evidence;

function titleOf({ classes, models }: Comparison, focus: Focus) {
  const name = (id?: number) => classes.find((row) => row.id === id)?.name ?? "";
  const isCell = focus.actual !== undefined && focus.predicted !== undefined;
  const what = [
    isCell
      ? text.compare.cell(name(focus.actual), name(focus.predicted))
      : name(focus.involving ?? focus.actual ?? focus.predicted),
    focus.outcome && text.compare.outcomes[focus.outcome].name,
    focus.part && words.parts[focus.part],
    focus.size && text.compare.sizes[focus.size].name,
  ];
  return `${models.find(({ id }) => id === focus.model)?.name} · ${what.find(Boolean) ?? words.all}`;
}

/** The images behind a figure, one at a time, with the labels beside each model's predictions. */
export default function Evidence({ comparison, focus }: { comparison: Comparison; focus: Focus }) {
  const [project, { state, change }] = [useProject(), useCompareState()];
  const place = state.image ?? 0;
  const query = { ...selectionOf(state), ...focus, offset: place - (place % PAGE), limit: PAGE };
  const { data, error, isPlaceholderData } = api.useQuery(
    "get",
    "/api/projects/{id}/comparison/images/",
    { params: { path: { id: project.id }, query } },
    { placeholderData: keepPreviousData },
  );
  const go = (image: number) => data && image >= 0 && image < data.count && change({ image }, true);
  useHotkeys([
    ["ArrowLeft", () => go(place - 1)],
    ["ArrowRight", () => go(place + 1)],
  ]);
  const image = isPlaceholderData ? undefined : data?.images[place % PAGE];
  const colourOf = coloursOf(comparison.classes);
  const columns = [...new Set(query.models)].map((id, index) => ({
    name: comparison.models.find((model) => model.id === id)?.name ?? "",
    subject: id === focus.model,
    marks: image?.predictions[index] ?? [],
    verdict: image?.verdicts?.[index],
  }));

  return (
    <Modal
      opened
      fullScreen
      title={titleOf(comparison, focus)}
      onClose={() => change({ focus: undefined, image: undefined })}
      closeButtonProps={{ "aria-label": words.close }}
      transitionProps={{ duration: 0 }}
    >
      <Refusal error={error} />
      {!data && !error && <Waiting />}
      {data?.count === 0 && <EmptyState icon={IconPhotoOff} {...words.none} />}
      {!!data?.count && (
        <Stack gap="sm" h="calc(100dvh - 80px)">
          <Group gap="xs">
            <ActionIcon variant="default" aria-label={words.previous} disabled={!place} onClick={() => go(place - 1)}>
              <IconChevronLeft size={16} />
            </ActionIcon>
            <ActionIcon
              variant="default"
              aria-label={words.next}
              disabled={place + 1 >= data.count}
              onClick={() => go(place + 1)}
            >
              <IconChevronRight size={16} />
            </ActionIcon>
            <Text size="sm">{words.place(place + 1, data.count)}</Text>
            <Text size="sm" c="dimmed" truncate flex={1}>
              {image?.name}
            </Text>
            {image?.changed && <Badge color="yellow">{words.changed}</Badge>}
            <Text size="xs" c="dimmed" visibleFrom="md">
              {words.zoom}
            </Text>
            {image && (
              <ButtonLink
                to="/projects/$projectId/images/$imageId"
                params={{ ...project.params, imageId: image.id }}
                size="xs"
                leftSection={<IconPencil size={14} />}
              >
                {project.can("label") ? words.edit : words.open}
              </ButtonLink>
            )}
          </Group>
          <Flex gap="sm" flex={1} mih={0}>
            <Stack gap={6} w={88} style={{ overflowY: "auto", flex: "none" }}>
              {data.images.map((other, index) => (
                <UnstyledButton
                  key={other.id}
                  onClick={() => go(query.offset + index)}
                  aria-current={other === image}
                  bd={`2px solid ${other === image ? "var(--mantine-primary-color-filled)" : "transparent"}`}
                  bdrs={6}
                >
                  <Overlay
                    src={thumbnailUrl(other)}
                    alt={other.name}
                    size={other.size}
                    shapes={other.labels.map(({ mark }) => mark).filter(isShape)}
                    colourOf={colourOf}
                  />
                </UnstyledButton>
              ))}
            </Stack>
            <Box flex={1} miw={0}>
              {image && <SideBySide key={image.id} image={image} models={columns} colourOf={colourOf} />}
            </Box>
          </Flex>
        </Stack>
      )}
    </Modal>
  );
}
