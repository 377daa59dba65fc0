import { IconActivity, IconBox, IconGauge, IconPlayerPlay } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { numberParam, projectRoute, rootRoute } from "@/app/routing";
import { text } from "@/text";

/** The train form. With `vary` it starts a sweep, and with `preset` a preset. */
export type TrainForm = {
  recipe?: string;
  settings?: Record<string, unknown>;
  name?: string;
  version?: number;
  approved?: boolean;
  from?: number;
  vary?: Record<string, string[]>;
  preset?: string;
};

const words = text.runs;
const getParentRoute = () => projectRoute;

export const trainRoute = createRoute({
  getParentRoute,
  path: "train",
  validateSearch: (form: TrainForm): TrainForm => form,
  component: lazyRouteComponent(() => import("./train/TrainPage")),
  staticData: {
    needs: "train",
    menu: { label: words.train.title, icon: IconPlayerPlay, section: "models", order: 10 },
  },
});

export const runRoute = createRoute({
  getParentRoute,
  path: "runs/$runId",
  params: numberParam("runId"),
  remountDeps: ({ params }) => params,
  component: lazyRouteComponent(() => import("./RunPage")),
  staticData: { needs: "view_results" },
});

export const sweepRoute = createRoute({
  getParentRoute,
  path: "runs/sweeps/$sweepId",
  params: numberParam("sweepId"),
  remountDeps: ({ params }) => params,
  component: lazyRouteComponent(() => import("./SweepPage")),
  staticData: { needs: "view_results" },
});

export const modelsRoute = createRoute({
  getParentRoute,
  path: "models",
  validateSearch: ({ archived }: { archived?: boolean }): { archived?: boolean } => ({ archived }),
  component: lazyRouteComponent(() => import("./registry/ModelsPage")),
  staticData: {
    needs: "view_results",
    menu: { label: words.models.title, icon: IconBox, section: "models", order: 40 },
  },
});

export const modelRoute = createRoute({
  getParentRoute,
  path: "models/$modelId",
  params: numberParam("modelId"),
  remountDeps: ({ params }) => params,
  component: lazyRouteComponent(() => import("./registry/ModelPage")),
  staticData: { needs: "view_results" },
});

export const pages = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "overview",
    component: lazyRouteComponent(() => import("./overview/AllProjectsPage")),
    staticData: { menu: { label: words.overview.title, icon: IconGauge, order: 5 } },
  }),
] as const;

export const projectPages = [
  createRoute({
    getParentRoute,
    path: "overview",
    component: lazyRouteComponent(() => import("./overview/OverviewPage")),
    staticData: { needs: "view_results", menu: { label: words.overview.title, icon: IconGauge, order: 0 } },
  }),
  createRoute({
    getParentRoute,
    path: "runs",
    component: lazyRouteComponent(() => import("./RunsPage")),
    staticData: {
      needs: "view_results",
      menu: { label: words.list.title, icon: IconActivity, section: "models", order: 20 },
    },
  }),
  trainRoute,
  runRoute,
  sweepRoute,
  modelsRoute,
  modelRoute,
] as const;
