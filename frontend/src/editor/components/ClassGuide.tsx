import { SimpleGrid, Text } from "@mantine/core";
import { useEffect, useMemo } from "react";
import { api } from "@/api/client";
import { useProject } from "@/app/session";
import { coloursOf, Overlay } from "@/components/Overlay";
import { text } from "@/text";
import type { LabelClass } from "../Editor";
import { useEditorState } from "./context";

const EXAMPLES = 6;
const REFETCH_DELAY_MS = 1000;

/** What a class means and looks like, so that people label alike. */
export function ClassGuide({ entry }: { entry: LabelClass }) {
  const params = { path: { id: useProject().id }, query: { class_id: entry.id, limit: EXAMPLES } };
  const { data, refetch } = api.useQuery(
    "get",
    "/api/projects/{id}/class-examples/",
    { params },
    { staleTime: 30_000 },
  );
  // A young class gains examples as the labelling goes on.
  const [sheet, few] = [useEditorState("sheet"), !!data && data.results.length < EXAMPLES];
  useEffect(() => {
    const timer = few ? setTimeout(refetch, REFETCH_DELAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [sheet, few, refetch]);
  const colourOf = useMemo(() => coloursOf([entry]), [entry]);
  return (
    <>
      {entry.description && (
        <Text size="xs" mah={100} style={{ whiteSpace: "pre-line", overflowY: "auto" }}>
          {entry.description}
        </Text>
      )}
      <SimpleGrid cols={3} spacing={4} verticalSpacing={4}>
        {data?.results.map(({ id, picture, size, shapes }) => (
          <Overlay
            key={id}
            src={picture}
            alt={text.editor.classes.example(entry.name)}
            size={size}
            shapes={shapes}
            colourOf={colourOf}
          />
        ))}
      </SimpleGrid>
    </>
  );
}
