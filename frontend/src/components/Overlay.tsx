import { useElementSize } from "@mantine/hooks";
import { useEffect, type CSSProperties } from "react";
import { trace } from "@/shapes/trace";
import type { Bbox, Shape, Size } from "@/shapes/types";

export const thumbnailUrl = (
  { id, digest }: { id: number; digest: string },
  kind: "thumbnail" | "picture" = "thumbnail",
) => `/api/images/${id}/${kind}/?v=${digest.slice(0, 12)}`;

/** A function from a class's name to its colour. */
export function coloursOf(classes: readonly { name: string; colour: string }[]) {
  const colours = new Map(classes.map(({ name, colour }) => [name, colour]));
  return (name: string) => colours.get(name) ?? "#ffffff";
}

type Props = {
  src: string;
  alt: string;
  /** A clear picture to stretch over the image, beneath the shapes. */
  layer?: { src: string; alt: string };
  /** Of the image that the shapes refer to; `src` may be a smaller copy. */
  size: Size;
  shapes: readonly Shape[];
  /** Shapes to tint as well. */
  filled?: readonly Shape[];
  colourOf: (name: string) => string;
  /** The part of the image to show; all of it by default. */
  view?: Bbox;
  /** Writes class and score beside each shape. */
  captions?: boolean;
  /** The frame is square unless this gives it another height or aspect ratio. */
  style?: CSSProperties;
};

/** An image fitted into a frame, with the outlines of its shapes. Predictions, which have a score, are dashed. */
export function Overlay({ src, alt, layer, size, shapes, filled, colourOf, view, captions, style }: Props) {
  const { ref, width, height } = useElementSize<HTMLCanvasElement>();
  const [x0, y0, x1, y1] = view ?? [0, 0, ...size];
  const scale = Math.min(width / (x1 - x0), height / (y1 - y0));
  const [left, top] = [(width - (x0 + x1) * scale) / 2, (height - (y0 + y1) * scale) / 2];

  useEffect(() => {
    const context = ref.current?.getContext("2d");
    if (!context || !scale) return;
    [context.canvas.width, context.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "600 11px system-ui, sans-serif";
    const onScreen = (shape: Shape) => {
      const path = new Path2D();
      path.addPath(trace(shape, 3 / scale), new DOMMatrix([scale, 0, 0, scale, left, top]));
      return path;
    };
    for (const shape of filled ?? []) {
      Object.assign(context, { fillStyle: `${colourOf(shape.class)}70` }).fill(onScreen(shape), "evenodd");
    }
    for (const shape of shapes) {
      const path = onScreen(shape);
      context.setLineDash(shape.score === undefined ? [] : [5, 3]);
      // The dark rim keeps any colour visible on any surface.
      Object.assign(context, { strokeStyle: "#0007", lineWidth: 3 }).stroke(path);
      Object.assign(context, { strokeStyle: colourOf(shape.class), lineWidth: 1.5 }).stroke(path);
      if (captions) drawCaption(context, shape, left + shape.bbox[0] * scale, top + shape.bbox[1] * scale, width);
    }
  }, [ref, shapes, filled, colourOf, captions, width, height, scale, left, top]);

  const frame = { position: "relative", overflow: "hidden", aspectRatio: 1, background: "#14171b" } as const;
  const picture = { position: "absolute", left, top, width: size[0] * scale, height: size[1] * scale } as const;
  return (
    <div style={{ ...frame, borderRadius: 4, ...style }}>
      <img src={src} alt={alt} draggable={false} style={picture} />
      {layer && <img src={layer.src} alt={layer.alt} draggable={false} style={picture} />}
      <canvas ref={ref} style={{ position: "absolute", width: "100%", height: "100%" }} />
    </div>
  );
}

function drawCaption(context: CanvasRenderingContext2D, shape: Shape, x: number, y: number, frameWidth: number) {
  const words = shape.score === undefined ? shape.class : `${shape.class} ${shape.score.toFixed(2)}`;
  const width = context.measureText(words).width + 6;
  const [left, top] = [Math.max(Math.min(x, frameWidth - width), 0), Math.max(y - 15, 0)];
  Object.assign(context, { fillStyle: "#000b" }).fillRect(left, top, width, 15);
  Object.assign(context, { fillStyle: context.strokeStyle }).fillText(words, left + 3, top + 11);
}
