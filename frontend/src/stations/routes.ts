import { IconBuildingFactory2 } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";
import type { Choice } from "@/augment/examples";
import { text } from "@/text";

type Search = Record<string, unknown>;
export type Tab = keyof typeof text.stations.tabs;
type EditorSearch = Choice & { tab?: Tab; view?: number; revision?: number };

const whole = (value: unknown) => (Number.isSafeInteger(value) ? (value as number) : undefined);

export const stationsRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "stations",
  /** With a template, the form for a new station is open. */
  validateSearch: ({ template }: Search): { template?: string } => ({
    template: typeof template === "string" ? template : undefined,
  }),
  component: lazyRouteComponent(() => import("./StationsPage")),
  staticData: {
    needs: "view_results",
    menu: { label: text.stations.title, icon: IconBuildingFactory2, section: "line", order: 10 },
  },
});

export const stationRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "stations/$stationId",
  params: numberParam("stationId"),
  validateSearch: (search: Search): EditorSearch => ({
    tab: Object.keys(text.stations.tabs).find((tab): tab is Tab => tab === search.tab),
    view: whole(search.view),
    revision: whole(search.revision),
    image: whole(search.image),
    draw: whole(search.draw),
  }),
  component: lazyRouteComponent(() => import("./StationPage")),
  staticData: { needs: "view_results" },
});

export const scoreRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "stations/scores/$jobId",
  params: numberParam("jobId"),
  component: lazyRouteComponent(() => import("./ScorePage")),
  staticData: { needs: "view_results" },
});

export const projectPages = [stationsRoute, stationRoute, scoreRoute] as const;
