import { createRoute } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";
import { imageFilters } from "./filters";

export const projectPages = [
  createRoute({ getParentRoute: () => projectRoute, path: "images", validateSearch: imageFilters }),
  createRoute({ getParentRoute: () => projectRoute, path: "classes" }),
  createRoute({ getParentRoute: () => projectRoute, path: "versions" }),
  createRoute({ getParentRoute: () => projectRoute, path: "versions/$versionId", params: numberParam("versionId") }),
] as const;
