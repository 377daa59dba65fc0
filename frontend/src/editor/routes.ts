import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";
import { imageFilters } from "@/data/filters";

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "images/$imageId",
    params: numberParam("imageId"),
    validateSearch: imageFilters,
    staticData: { fullScreen: true },
    component: lazyRouteComponent(() => import("./EditorPage"), "EditorPage"),
  }),
] as const;
