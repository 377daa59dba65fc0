import { Box, Group, Stack, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Schemas } from "@/api/client";
import { Refusal } from "@/components/Status";
import { frame, keepInSight, zoom, type Camera } from "@/editor/view/camera";
import { Painter } from "@/editor/view/Painter";
import type { Picture } from "@/editor/view/Picture";
import { openPicture } from "@/editor/view/pictures";
import { PLAIN } from "@/editor/view/tone";
import type { Shape, Size, Tag } from "@/shapes/types";
import { text } from "@/text";

type Mark = Schemas["EvidenceMark"];
type ColourOf = (name: string) => string;
type Props = {
  image: Schemas["EvidenceImage"];
  models: { name: string; subject: boolean; marks: Mark[]; verdict?: Schemas["EvidenceVerdict"] }[];
  colourOf: ColourOf;
};

const [GAP, CAPTION, SMALLEST] = [8, 24, 220];
const WHEEL_PIXELS_TO_DOUBLE = 400;
const words = text.compare.evidence;

export const isShape = <T extends Tag>(mark: T): mark is T & Shape => "kind" in mark;

/** The number of columns, and each view's size, at which the image comes out largest. */
function arrange(views: number, [width, height]: Size, image: Size) {
  const options = Array.from({ length: views }, (_, index) => {
    const [columns, rows] = [index + 1, Math.ceil(views / (index + 1))];
    const tall = Math.max((height - GAP * (rows - 1)) / rows - CAPTION, SMALLEST);
    const screen: Size = [Math.floor((width - GAP * index) / columns), Math.floor(tall)];
    const fits = rows * (tall + CAPTION) <= height + 1;
    return { columns, screen, merit: Math.min(screen[0] / image[0], screen[1] / image[1]) * (fits ? 1 : 1 / rows) };
  });
  return options.reduce((best, option) => (option.merit > best.merit ? option : best));
}

const captionOf = ({ mark, outcome }: Mark) =>
  [mark.class, mark.score?.toFixed(2), outcome === "missed" && `· ${words.missed}`].filter(Boolean).join(" ");

/** Such as "2 correct, 1 missed". */
function tally(predictions: Mark[], labels: Mark[]) {
  const total = (...outcomes: string[]) =>
    predictions.filter(({ outcome }) => outcomes.includes(String(outcome))).length;
  const missed = labels.filter(({ outcome }) => outcome).length - total("correct", "wrong_class");
  return Object.entries(text.compare.outcomes)
    .map(([outcome, { name }]) => [outcome === "missed" ? missed : total(outcome), name] as const)
    .flatMap(([count, name]) => (count > 0 ? words.tally(count, name) : []));
}

/** One image several times under one camera: with its labels, then with each model's predictions. */
export function SideBySide({ image, models, colourOf }: Props) {
  const { ref, width, height } = useElementSize();
  const [moved, setMoved] = useState<Camera>();
  const { data: picture, error } = useQuery({
    queryKey: ["picture", image.id],
    queryFn: () => openPicture(image.id),
    gcTime: 0,
  });
  const views: Props["models"] = [
    { name: words.labels, subject: false, marks: image.labels },
    ...models.toSorted((a, b) => Number(b.subject) - Number(a.subject)),
  ];
  const { columns, screen } = arrange(views.length, [width, height], image.size);
  const camera = moved ?? frame([0, 0, ...image.size], screen);
  const move = (change?: (from: Camera) => Camera) =>
    setMoved((from) => change && keepInSight(change(from ?? camera), image.size, screen));

  return (
    <Box ref={ref} h="100%" style={{ overflow: "hidden auto", scrollbarGutter: "stable" }}>
      <Refusal error={error} />
      <Box display="grid" style={{ gridTemplateColumns: `repeat(${columns}, ${screen[0]}px)`, gap: GAP }}>
        {views.map(({ name, subject, marks, verdict }, index) => {
          const tags = marks.filter(({ mark }) => !isShape(mark));
          const nothing = verdict
            ? words.verdict(verdict.failed, verdict.score)
            : !marks.length && (index ? words.nothingFound : words.goodPart);
          const said = [nothing, ...tags.map(captionOf), ...(index && !tags.length ? tally(marks, image.labels) : [])];
          return (
            <Stack key={index} gap={0} component="figure" m={0} aria-label={name}>
              <Group h={CAPTION} gap="xs" wrap="nowrap">
                <Text size="sm" fw={subject || !index ? 600 : 400} truncate="start" title={name}>
                  <bdi>{name}</bdi>
                </Text>
                <Text
                  size="sm"
                  c={tags.some(({ outcome }) => outcome && outcome !== "correct") ? "orange" : "dimmed"}
                  truncate
                  flex={1}
                >
                  {said.filter(Boolean).join(", ")}
                </Text>
              </Group>
              {picture && width > 0 && <View {...{ picture, camera, screen, marks, colourOf, move }} />}
            </Stack>
          );
        })}
      </Box>
    </Box>
  );
}

type ViewProps = {
  picture: Picture;
  camera: Camera;
  screen: Size;
  marks: Mark[];
  colourOf: ColourOf;
  /** Without a change, back to the whole image. */
  move: (change?: (from: Camera) => Camera) => void;
};

function View({ picture, camera, screen, marks, colourOf, move }: ViewProps) {
  const canvas = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    const draw = () => {
      const [context, ratio] = [canvas.current?.getContext("2d"), devicePixelRatio];
      if (!context) return;
      const pixels: Size = [Math.round(screen[0] * ratio), Math.round(screen[1] * ratio)];
      [context.canvas.width, context.canvas.height] = pixels;
      const offset = [camera.offset[0] * ratio, camera.offset[1] * ratio] as const;
      picture.draw(context, { scale: camera.scale * ratio, offset }, pixels, PLAIN);
      context.scale(ratio, ratio);
      const painter = new Painter(context, camera, screen);
      const captions = new Map<Tag, string>(marks.map((entry) => [entry.mark, captionOf(entry)]));
      const lookOf = (shape: Shape) => ({ colour: colourOf(shape.class), name: captions.get(shape) ?? "" });
      for (const bold of [false, true]) {
        const shapes = marks.flatMap(({ mark, focused }) => (focused === bold && isShape(mark) ? [mark] : []));
        painter.shapes(shapes, { lookOf, bold, names: true, dashed: shapes[0]?.score !== undefined });
      }
    };
    draw();
    return picture.subscribe(draw);
  });

  // React's own wheel listeners are passive, and could not keep the page from scrolling.
  const wheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    const factor = 2 ** ((-event.deltaY * (event.deltaMode ? 33 : 1)) / WHEEL_PIXELS_TO_DOUBLE);
    move((from) => zoom(from, factor, [event.offsetX, event.offsetY], picture.size, screen));
  });
  useEffect(() => {
    const listening = new AbortController();
    canvas.current?.addEventListener("wheel", (event) => wheel(event), { passive: false, signal: listening.signal });
    return () => listening.abort();
  }, []);

  return (
    <canvas
      ref={canvas}
      data-scale={camera.scale}
      style={{
        width: screen[0],
        height: screen[1],
        background: "#14171b",
        borderRadius: 4,
        cursor: "grab",
        touchAction: "none",
      }}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ buttons, movementX, movementY }) =>
        buttons && move(({ scale, offset: [x, y] }) => ({ scale, offset: [x + movementX, y + movementY] }))
      }
      onDoubleClick={() => move()}
    />
  );
}
