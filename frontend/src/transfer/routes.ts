import { IconUpload } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { projectRoute } from "@/app/routing";
import { text } from "@/text";

/** The source and its options, the job that previews them, and the job that imports them. */
export type ImportState = { source?: Schemas["NewImportRequest"]; preview?: number; job?: number };

export const importRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "import",
  validateSearch: ({ source, preview, job }: ImportState): ImportState => ({ source, preview, job }),
  component: lazyRouteComponent(() => import("./ImportPage")),
  staticData: {
    needs: "manage_data",
    menu: { label: text.transfer.title, icon: IconUpload, section: "data", order: 50 },
  },
});

export const projectPages = [importRoute] as const;
