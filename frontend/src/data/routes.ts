import { createRoute } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";

export const projectPages = [
  createRoute({ getParentRoute: () => projectRoute, path: "images" }),
  createRoute({ getParentRoute: () => projectRoute, path: "classes" }),
  createRoute({ getParentRoute: () => projectRoute, path: "versions" }),
  createRoute({ getParentRoute: () => projectRoute, path: "versions/$versionId", params: numberParam("versionId") }),
] as const;
