import {
  IconBrush,
  IconCircle,
  IconEraser,
  IconHandStop,
  IconLine,
  IconOvalVertical,
  IconPoint,
  IconPointer,
  IconPolygon,
  IconSparkles,
  IconSquare,
  IconWand,
  type Icon,
} from "@tabler/icons-react";
import type { Kind } from "@/shapes/types";
import type { ToolName } from "../tools";

export const ICONS: Record<Kind | ToolName, Icon> = {
  select: IconPointer,
  pan: IconHandStop,
  box: IconSquare,
  polygon: IconPolygon,
  brush: IconBrush,
  mask: IconBrush,
  eraser: IconEraser,
  sam: IconSparkles,
  wand: IconWand,
  circle: IconCircle,
  ellipse: IconOvalVertical,
  polyline: IconLine,
  point: IconPoint,
};
