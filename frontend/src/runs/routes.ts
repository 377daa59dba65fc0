import { createRoute } from "@tanstack/react-router";
import { numberParam, projectRoute, rootRoute } from "@/app/routing";

export const pages = [createRoute({ getParentRoute: () => rootRoute, path: "overview" })] as const;

export const projectPages = [
  createRoute({ getParentRoute: () => projectRoute, path: "overview" }),
  createRoute({ getParentRoute: () => projectRoute, path: "train" }),
  createRoute({ getParentRoute: () => projectRoute, path: "runs/$runId", params: numberParam("runId") }),
  createRoute({ getParentRoute: () => projectRoute, path: "models" }),
  createRoute({ getParentRoute: () => projectRoute, path: "models/$modelId", params: numberParam("modelId") }),
] as const;
