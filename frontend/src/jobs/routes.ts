import { IconListCheck } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "@/app/routing";
import { text } from "@/text";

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
] as const;
