import { IconScale } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "@/app/routing";
import { text } from "@/text";
import type { CompareState } from "./state";

export const compareRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "compare",
  // A link written by hand may say `models=1,2`.
  validateSearch: (state: CompareState): CompareState => ({
    ...state,
    models: state.models && String(state.models).split(",").filter(Boolean).map(Number),
  }),
  component: lazyRouteComponent(() => import("./ComparePage")),
  staticData: {
    needs: "view_results",
    menu: { label: text.compare.title, icon: IconScale, section: "models", order: 30 },
  },
});

export const projectPages = [compareRoute] as const;
