/** Shapes as the API sends them: float pixel edges of the upright image, x right and y down. */

export type Point = readonly [x: number, y: number];
export type Bbox = readonly [x0: number, y0: number, x1: number, y1: number];
export type Size = readonly [width: number, height: number];

export type Box = { kind: "box"; bbox: Bbox };
export type Path = { kind: "polygon" | "polyline" | "point"; bbox: Bbox; points: readonly Point[] };
export type Circle = { kind: "circle"; bbox: Bbox; center: Point; radius: number };
/** `angle` is in radians, clockwise on screen, and turns the first radius. */
export type Ellipse = { kind: "ellipse"; bbox: Bbox; center: Point; radii: Point; angle: number };
/** `runs` are lengths along the rows of `bbox`, background first. */
export type Mask = { kind: "mask"; bbox: Bbox; runs: readonly number[] };

export type Geometry = Box | Path | Circle | Ellipse | Mask;
export type Kind = Geometry["kind"];

/** The model or tool that suggested a label. */
export type Origin = { by: string; score?: number; corrected: boolean };

/** A class given to a whole image. */
export type Tag = { class: string; class_id?: number; score?: number; origin?: Origin };
export type Shape = Geometry & Tag & { attributes?: Record<string, unknown> };
