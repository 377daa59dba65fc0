import { Badge, Button, Group, Modal } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { ClassName } from "@/components/ClassName";
import { ButtonLink } from "@/components/links";
import { Overlay } from "@/components/Overlay";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import type { ColourOf } from "../grid/Tile";
import { editorLink } from "../useFiltered";

type Props = { id: number; ids: readonly number[]; colourOf: ColourOf; onShow: (id?: number) => void };

/** One item of a version, large, with its labels as they were frozen. */
export function ItemView({ id, ids, colourOf, onShow }: Props) {
  const words = text.data.versions;
  const project = useProject();
  const { data: item, error } = api.useQuery("get", "/api/version-items/{id}/", at(id), {
    placeholderData: keepPreviousData,
  });
  const [previous, next] = [ids[ids.indexOf(id) - 1], ids[ids.indexOf(id) + 1]];
  useHotkeys([
    ["ArrowLeft", () => previous && onShow(previous)],
    ["ArrowRight", () => next && onShow(next)],
  ]);
  return (
    <Modal opened title={item?.name} size="min(1100px, 92vw)" onClose={() => onShow()}>
      <Refusal error={error} />
      {item && (
        <>
          <Overlay
            key={item.picture}
            {...{ src: item.picture, alt: item.name, size: item.size, shapes: item.shapes, colourOf }}
            captions={item.shapes.length <= 50}
            style={{ aspectRatio: "auto", height: "66vh" }}
          />
          <Group mt="sm" gap="xs" fz="sm">
            <Badge color="gray">{text.data.splits[item.split]}</Badge>
            {item.augmented && <Badge>{words.copy}</Badge>}
            {item.tags.map((tag, index) => (
              <ClassName key={index} name={tag.class} colour={colourOf(tag.class)} />
            ))}
            <ButtonLink {...editorLink(project.id, item)} variant="subtle" size="xs" ml="auto">
              {item.augmented ? words.openSource : words.openImage}
            </ButtonLink>
            <Button variant="default" size="xs" disabled={!previous} onClick={() => onShow(previous)}>
              {words.previous}
            </Button>
            <Button variant="default" size="xs" disabled={!next} onClick={() => onShow(next)}>
              {words.next}
            </Button>
          </Group>
        </>
      )}
    </Modal>
  );
}
