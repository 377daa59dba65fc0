import { IconScale } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { queryClient } from "@/api/queries";
import { projectRoute } from "@/app/routing";
import { text } from "@/text";
import { comparisonQuery, type CompareState } from "./state";

export const compareRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "compare",
  // A link written by hand may say `models=1,2`.
  validateSearch: (state: CompareState): CompareState => ({
    ...state,
    models: state.models && String(state.models).split(",").filter(Boolean).map(Number),
  }),
  // The server works out the figures while the browser loads the page's code.
  beforeLoad({ params, search, cause }) {
    if (cause === "enter" && search.models?.length)
      void queryClient.prefetchQuery(comparisonQuery(params.projectId, search));
  },
  component: lazyRouteComponent(() => import("./ComparePage")),
  staticData: {
    needs: "view_results",
    menu: { label: text.compare.title, icon: IconScale, section: "models", order: 30 },
  },
});

export const projectPages = [compareRoute] as const;
