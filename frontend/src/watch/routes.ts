import { IconActivity } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";
import { text } from "@/text";
import { logSearch, yieldSearch } from "./searches";

const common = { getParentRoute: () => projectRoute, staticData: { needs: "view_results" } } as const;
const ofStation = { ...common, params: numberParam("stationId") };

export const projectPages = [
  createRoute({
    ...common,
    path: "watch",
    component: lazyRouteComponent(() => import("./WatchPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.watch.title, icon: IconActivity, section: "line", order: 20 },
    },
  }),
  createRoute({
    ...ofStation,
    path: "watch/$stationId/live",
    component: lazyRouteComponent(() => import("./live/LivePage")),
  }),
  createRoute({
    ...ofStation,
    path: "watch/$stationId/yield",
    validateSearch: yieldSearch,
    component: lazyRouteComponent(() => import("./YieldPage")),
  }),
  createRoute({
    ...ofStation,
    path: "watch/$stationId/log",
    validateSearch: logSearch,
    component: lazyRouteComponent(() => import("./LogPage")),
  }),
  createRoute({
    ...ofStation,
    path: "watch/$stationId/retention",
    component: lazyRouteComponent(() => import("./RetentionPage")),
  }),
  createRoute({
    ...common,
    path: "watch/parts/$partId",
    params: numberParam("partId"),
    component: lazyRouteComponent(() => import("./PartPage")),
  }),
] as const;
