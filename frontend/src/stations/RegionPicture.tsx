import { useState, type PointerEvent } from "react";
import type { Point, Size } from "@/shapes/types";

export type Region = { x: number; y: number; width: number; height: number };
type Props = { src: string; alt: string; size: Size; onDraw?: (region: Region) => void };

const LEAST_SIDE = 16; // the server's limit; anything smaller is taken for a slip

const between = ([x0, y0]: Point, [x1, y1]: Point): Region => ({
  x: Math.min(x0, x1),
  y: Math.min(y0, y1),
  width: Math.abs(x1 - x0),
  height: Math.abs(y1 - y0),
});

/** A picture on which a drag draws a rectangle, in the image's whole pixels. */
export function RegionPicture({ src, alt, size: [width, height], onDraw }: Props) {
  const [drag, setDrag] = useState<[Point, Point]>();

  function pointOf({ clientX, clientY, currentTarget }: PointerEvent<SVGSVGElement>): Point {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM()?.inverse());
    const within = (value: number, side: number) => Math.round(Math.min(Math.max(value, 0), side));
    return [within(x, width), within(y, height)];
  }

  function start(event: PointerEvent<SVGSVGElement>) {
    if (!onDraw || event.button) return;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag([pointOf(event), pointOf(event)]);
  }

  function end(event: PointerEvent<SVGSVGElement>) {
    const region = drag && between(drag[0], pointOf(event));
    if (region && Math.min(region.width, region.height) >= LEAST_SIDE) onDraw?.(region);
    setDrag(undefined);
  }

  const pointer = onDraw && { cursor: "crosshair", touchAction: "none" };
  return (
    <svg
      role="img"
      aria-label={alt}
      viewBox={`0 0 ${width} ${height}`}
      style={{ display: "block", width: "100%", minHeight: 160, maxHeight: "50vh", background: "#14171b", ...pointer }}
      onPointerDown={start}
      onPointerMove={(event) => drag && setDrag([drag[0], pointOf(event)])}
      onPointerUp={end}
      onPointerCancel={() => setDrag(undefined)}
    >
      <image href={src} width={width} height={height} preserveAspectRatio="none" />
      {drag && (
        <rect
          {...between(...drag)}
          fill="#4dabf733"
          stroke="#4dabf7"
          strokeWidth={2}
          vectorEffect="non-scaling-stroke"
        />
      )}
    </svg>
  );
}
