import { Alert, Button, FileButton, Skeleton, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconPhotoUp } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { at, client, dataOf } from "@/api/client";
import { useProject } from "@/app/session";
import { ExamplePicker, useExamples } from "@/augment/examples";
import { LIVE, useSettled } from "@/augment/steps";
import { EmptyState } from "@/components/EmptyState";
import { IMAGE_TYPES, ImageDrop } from "@/components/ImageDrop";
import { Panel } from "@/components/Page";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import type { View } from "./definition";
import { RegionPicture, type Region } from "./RegionPicture";
import { stationRoute } from "./routes";
import { ViewOutcome } from "./ViewOutcome";

export type Dropped = { name: string; base64: string; time: number };
type Props = {
  view: View;
  oneOfSeveral: boolean;
  dropped?: Dropped;
  onDrop: (dropped?: Dropped) => void;
  onRegion?: (region: Region) => void;
};

const words = text.stations.preview;
const MAX_BYTES = 20_000_000;

export function Preview({ view, oneOfSeveral, dropped, onDrop, onRegion }: Props) {
  const { id } = useProject();
  const search = stationRoute.useSearch();
  const navigate = stationRoute.useNavigate();
  const settled = useSettled(view);
  const examples = useExamples(search, 1, oneOfSeveral ? settled.name : undefined);
  const example = dropped ? undefined : examples?.[0];
  const { data, error, isFetching } = useQuery({
    queryKey: ["station-preview", settled, dropped?.time, example?.id],
    queryFn({ signal }) {
      const body = { view: settled, image: example?.id, file: dropped?.base64 };
      return dataOf(client.POST("/api/projects/{id}/station-preview/", { ...at(id), body, signal }));
    },
    enabled: !!(dropped ?? example),
    ...LIVE,
  });

  function take(file: File | null) {
    if (!file) return;
    if (file.size > MAX_BYTES) return void notifications.show({ color: "red", message: words.tooLarge });
    const reader = new FileReader();
    reader.onload = () =>
      onDrop({ name: file.name, base64: String(reader.result).split(",")[1] ?? "", time: Date.now() });
    reader.readAsDataURL(file);
  }

  const name = dropped?.name ?? example?.name;
  return (
    <Panel title={words.title} hint={name}>
      <ExamplePicker
        choice={search}
        shuffleLabel={words.other}
        onChange={(choice) => {
          onDrop(undefined);
          void navigate({ search: { ...search, ...choice }, replace: true, resetScroll: false });
        }}
      >
        <FileButton key={dropped?.time} onChange={take} accept={IMAGE_TYPES}>
          {(props) => (
            <Button variant="default" leftSection={<IconPhotoUp size={15} />} {...props}>
              {words.file}
            </Button>
          )}
        </FileButton>
      </ExamplePicker>
      <Refusal error={error} />
      <Stack gap="sm" opacity={isFetching ? 0.7 : 1} aria-busy={isFetching}>
        <ImageDrop onDrop={take}>
          {!name && examples ? (
            <EmptyState icon={IconPhotoUp} {...words.drop} />
          ) : data ? (
            <RegionPicture src={data.src} alt={name ?? ""} size={data.size} onDraw={onRegion} />
          ) : (
            <Skeleton h={360} animate={!error} />
          )}
        </ImageDrop>
        {data?.problem && (
          <Alert color="orange" py="xs">
            {data.problem}
          </Alert>
        )}
        {data?.result && <ViewOutcome result={data.result} />}
        {data && onRegion && (
          <Text size="xs" c="dimmed">
            {words.draw}
          </Text>
        )}
      </Stack>
    </Panel>
  );
}
