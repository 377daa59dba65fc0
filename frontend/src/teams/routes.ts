import { createRoute } from "@tanstack/react-router";
import { projectRoute, rootRoute } from "@/app/routing";

export const pages = [createRoute({ getParentRoute: () => rootRoute, path: "accounts" })] as const;

export const projectPages = [
  createRoute({ getParentRoute: () => projectRoute, path: "/" }),
  createRoute({ getParentRoute: () => projectRoute, path: "work" }),
  createRoute({ getParentRoute: () => projectRoute, path: "members" }),
] as const;
