import { IconZoomScan } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { numberParam, projectRoute } from "@/app/routing";
import { text } from "@/text";

type Search = Record<string, unknown>;
const OUTCOMES = ["found", "nothing", "error"] as const;

export const predictRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "predict",
  validateSearch: (search: Search): { model?: number } => ({ model: Number(search.model) || undefined }),
  component: lazyRouteComponent(() => import("./PredictPage")),
  staticData: {
    needs: "view_results",
    menu: { label: text.predict.title, icon: IconZoomScan, section: "models", order: 42 },
  },
});

export const batchRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "predict/$batchId",
  params: numberParam("batchId"),
  validateSearch: (search: Search): { outcome?: (typeof OUTCOMES)[number]; class?: string } => ({
    outcome: OUTCOMES.find((outcome) => outcome === search.outcome),
    class: search.class === undefined ? undefined : String(search.class),
  }),
  component: lazyRouteComponent(() => import("./BatchPage")),
  staticData: { needs: "view_results" },
});

export const projectPages = [predictRoute, batchRoute] as const;
