import { createRoute, redirect } from "@tanstack/react-router";
import { projectRoute, rootRoute } from "@/app/routing";
import { landingPage } from "./landing";

export const pages = [createRoute({ getParentRoute: () => rootRoute, path: "accounts" })] as const;

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "/",
    beforeLoad: async ({ context: { project }, params }): Promise<never> => {
      throw redirect({ to: await landingPage(project), params, replace: true });
    },
  }),
  createRoute({ getParentRoute: () => projectRoute, path: "work" }),
  createRoute({ getParentRoute: () => projectRoute, path: "members" }),
] as const;
