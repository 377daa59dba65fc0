import { IconWand } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "@/app/routing";
import { text } from "@/text";

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "assist",
    component: lazyRouteComponent(() => import("./AssistPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.assist.title, icon: IconWand, section: "data", order: 45 },
    },
  }),
] as const;
