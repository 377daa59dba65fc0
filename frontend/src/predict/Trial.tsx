import { Button, FileButton, Group, Skeleton, Slider, Stack, Switch, Text } from "@mantine/core";
import { IconPhotoUp } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client, dataOf } from "@/api/client";
import { LIVE } from "@/augment/steps";
import { EmptyState } from "@/components/EmptyState";
import { IMAGE_TYPES, ImageDrop } from "@/components/ImageDrop";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { Found } from "./Found";

const words = text.predict;
const LOWEST_SCORE = 0.05;

/** A model on one dropped image. The slider filters one answer, so it needs no further request. */
export function Trial({ modelId }: { modelId: number }) {
  const [dropped, setDropped] = useState<{ file: File; number: number }>();
  const [own, setOwn] = useState(true);
  const [least, setLeast] = useState(0.25);
  const take = (file: File | null) => file && setDropped({ file, number: (dropped?.number ?? 0) + 1 });
  const params = {
    path: { id: modelId },
    query: { picture: true, heat_map: true, min_score: own ? undefined : LOWEST_SCORE },
  };
  const { data, error, isFetching } = useQuery({
    queryKey: ["prediction", params, dropped?.number],
    queryFn: ({ signal }) =>
      dataOf(
        client.POST("/api/models/{id}/predict/", {
          params,
          body: "",
          bodySerializer: () => dropped?.file,
          headers: { "Content-Type": "application/octet-stream" },
          signal,
        }),
      ),
    enabled: !!dropped,
    ...LIVE,
  });
  const chooser = (label: string, variant?: string) => (
    <FileButton key={dropped?.number} onChange={take} accept={IMAGE_TYPES}>
      {(props) => (
        <Button variant={variant} {...props}>
          {label}
        </Button>
      )}
    </FileButton>
  );
  const shown = ({ score = 1 }) => own || score >= least;
  return (
    <Panel title={words.tryIt} hint={dropped?.file.name} actions={dropped && chooser(words.another, "default")}>
      <ImageDrop onDrop={take}>
        {!dropped && (
          <EmptyState icon={IconPhotoUp} {...words.drop}>
            {chooser(words.choose)}
          </EmptyState>
        )}
        <Refusal error={error} />
        {dropped && !data && !error && <Skeleton h={420} />}
        {data && (
          <Stack opacity={isFetching ? 0.7 : 1} aria-busy={isFetching}>
            <Found
              key={data.model.id}
              src={data.src ?? ""}
              name={dropped?.file.name ?? ""}
              size={data.size}
              shapes={data.shapes.filter(shown)}
              tags={data.tags.filter(shown)}
              anomaly_score={data.anomaly_score}
              heatMap={data.heat_map}
            >
              <Switch label={words.own} checked={own} onChange={(event) => setOwn(event.currentTarget.checked)} />
              <Group gap="sm" wrap="nowrap">
                <Text size="sm">{words.leastScore}</Text>
                <Slider
                  {...{ min: LOWEST_SCORE, max: 1, step: 0.01, flex: 1, label: null }}
                  thumbLabel={words.leastScore}
                  color={own ? "gray" : undefined}
                  value={least}
                  onChange={(score) => {
                    setLeast(score);
                    setOwn(false);
                  }}
                />
                <Text size="sm" w={30}>
                  {own ? "" : least.toFixed(2)}
                </Text>
              </Group>
            </Found>
          </Stack>
        )}
      </ImageDrop>
    </Panel>
  );
}
