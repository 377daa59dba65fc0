import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "@/app/routing";

export const pages = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "account",
    component: lazyRouteComponent(() => import("./AccountPage")),
  }),
] as const;
