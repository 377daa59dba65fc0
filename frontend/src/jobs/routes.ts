import { IconListCheck, IconServer } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute, rootRoute } from "@/app/routing";
import { text } from "@/text";

const WorkersPage = lazyRouteComponent(() => import("./WorkersPage"));
const workers = { label: text.jobs.workers.title, icon: IconServer };

export const pages = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "workers",
    component: WorkersPage,
    staticData: { needs: "administer", menu: { ...workers, order: 55 } },
  }),
] as const;

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "jobs",
    component: lazyRouteComponent(() => import("./JobsPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.jobs.title, icon: IconListCheck, section: "project", order: 10 },
    },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "workers",
    component: WorkersPage,
    staticData: { needs: "view_results", menu: { ...workers, section: "project", order: 11 } },
  }),
] as const;
