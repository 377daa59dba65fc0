import { createRoute } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";

export const projectPages = [
  createRoute({ getParentRoute: () => projectRoute, path: "images/$imageId", params: numberParam("imageId") }),
] as const;
