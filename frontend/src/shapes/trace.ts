import { coarsen, contours, decodeMask } from "./region";
import type { Geometry, Point } from "./types";

export function traceLine(path: Path2D, points: readonly Point[], closed: boolean): void {
  points.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
  // A line back to the start, since `closePath` takes time in proportion to the whole path in Chromium.
  if (closed && points[0]) path.lineTo(...points[0]);
}

/**
 * A shape's outline in image pixels, to stroke or (unless it is a polyline) to fill.
 * A point has no extent, so it becomes a ring of `pointRadius`. A mask follows a grid `step` pixels wide.
 */
export function trace(shape: Geometry, pointRadius = 3, step = 1): Path2D {
  const path = new Path2D();
  const [x0, y0, x1, y1] = shape.bbox;
  switch (shape.kind) {
    case "box":
      path.rect(x0, y0, x1 - x0, y1 - y0);
      break;
    case "point":
      path.arc(x0, y0, pointRadius, 0, 2 * Math.PI);
      break;
    case "circle":
      path.arc(...shape.center, shape.radius, 0, 2 * Math.PI);
      break;
    case "ellipse":
      path.ellipse(...shape.center, ...shape.radii, shape.angle, 0, 2 * Math.PI);
      break;
    case "mask":
      for (const loop of contours(coarsen(decodeMask(shape), step))) {
        traceLine(
          path,
          loop.map(([x, y]) => [x * step, y * step]),
          true,
        );
      }
      break;
    default:
      traceLine(path, shape.points, shape.kind === "polygon");
  }
  return path;
}
