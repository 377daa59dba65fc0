import { brush, eraser } from "./brush";
import { drawBox, drawCircle, drawEllipse, drawPoint, drawPolygon, drawPolyline } from "./draw";
import type { State } from "./machine";
import { promptForMask } from "./prompt";
import { select } from "./select";

type Tool = { start: State; cursor: string; needsClass?: true; round?: true };

const tools = {
  select: { start: select, cursor: "default" },
  // The view does the panning, since the middle and right buttons pan with any tool.
  pan: { start: () => ({}), cursor: "grab" },
  box: { start: drawBox, cursor: "crosshair", needsClass: true },
  polygon: { start: drawPolygon, cursor: "crosshair", needsClass: true },
  brush: { start: brush, cursor: "crosshair", needsClass: true, round: true },
  eraser: { start: eraser, cursor: "crosshair", round: true },
  sam: { start: promptForMask, cursor: "crosshair", needsClass: true },
  wand: { start: promptForMask, cursor: "crosshair", needsClass: true },
  circle: { start: drawCircle, cursor: "crosshair", needsClass: true },
  ellipse: { start: drawEllipse, cursor: "crosshair", needsClass: true },
  polyline: { start: drawPolyline, cursor: "crosshair", needsClass: true },
  point: { start: drawPoint, cursor: "crosshair", needsClass: true },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof tools;
export const TOOLS: Record<ToolName, Tool> = tools;
export const TOOL_NAMES = Object.keys(tools) as ToolName[];
