import { IconChartBar, IconPhoto, IconStack2, IconTags, IconZoomScan } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";
import { text } from "@/text";
import { imageFilters, oneOf, SPLITS, words } from "./filters";

const getParentRoute = () => projectRoute;
const section = "data";

export const imagesRoute = createRoute({
  getParentRoute,
  path: "images",
  validateSearch: imageFilters,
  component: lazyRouteComponent(() => import("./ImagesPage")),
  staticData: { menu: { label: text.data.images.title, icon: IconPhoto, section, order: 10 } },
});

export const defectsRoute = createRoute({
  getParentRoute,
  path: "defects",
  validateSearch: imageFilters,
  component: lazyRouteComponent(() => import("./DefectsPage")),
  staticData: { menu: { label: text.data.defects.title, icon: IconZoomScan, section, order: 20 } },
});

export const statisticsRoute = createRoute({
  getParentRoute,
  path: "statistics",
  validateSearch: (search: { class?: string }): { class?: string } => ({ class: words(search.class) }),
  component: lazyRouteComponent(() => import("./statistics/StatisticsPage")),
  staticData: {
    needs: "view_results",
    menu: { label: text.data.statistics.title, icon: IconChartBar, section, order: 40 },
  },
});

type VersionSearch = { tab?: "counts"; split?: (typeof SPLITS)[number]; class?: string; item?: number };

export const versionRoute = createRoute({
  getParentRoute,
  path: "versions/$versionId",
  params: numberParam("versionId"),
  validateSearch: (search: VersionSearch): VersionSearch => ({
    tab: oneOf(["counts"] as const)(search.tab),
    split: oneOf(SPLITS)(search.split),
    class: words(search.class),
    item: Number(search.item) || undefined,
  }),
  component: lazyRouteComponent(() => import("./versions/VersionPage")),
  staticData: { needs: "view_results" },
});

export const projectPages = [
  imagesRoute,
  defectsRoute,
  createRoute({
    getParentRoute,
    path: "classes",
    component: lazyRouteComponent(() => import("./classes/ClassesPage")),
    staticData: { menu: { label: text.data.classes.title, icon: IconTags, section, order: 30 } },
  }),
  statisticsRoute,
  createRoute({
    getParentRoute,
    path: "versions",
    component: lazyRouteComponent(() => import("./versions/VersionsPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.data.versions.title, icon: IconStack2, section, order: 60 },
    },
  }),
  versionRoute,
] as const;
