/** The roots of all routes. Each area lists its pages in its own `routes.ts`, from which the menus are made. */
import type { Icon } from "@tabler/icons-react";
import { createRootRoute, createRoute } from "@tanstack/react-router";
import { queryClient } from "@/api/queries";
import type { text } from "@/text";
import { projectQuery, type Action } from "./session";
import { Shell } from "./Shell";

export type Section = keyof typeof text.app.sections;

declare module "@tanstack/react-router" {
  interface StaticDataRouteOption {
    /** A place in the menu. Those without a section stand at its top. */
    menu?: { label: string; icon: Icon; order: number; section?: Section };
    /** What the user's role must allow. Outside a project, only "administer" applies. */
    needs?: Action | "administer";
    /** The page takes the whole window, without the menu. */
    fullScreen?: boolean;
  }
}

/** For routes with a number in their path, such as `params: numberParam("imageId")`. */
export const numberParam = <Name extends string>(name: Name) => ({
  parse: (raw: Record<Name, string>) => ({ [name]: Number(raw[name]) }) as Record<Name, number>,
  stringify: (params: Record<Name, number>) => ({ [name]: String(params[name]) }) as Record<Name, string>,
});

export const rootRoute = createRootRoute({ component: Shell });

export const projectRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: "projects/$projectId",
  params: numberParam("projectId"),
  beforeLoad: async ({ params }) => ({ project: await queryClient.ensureQueryData(projectQuery(params.projectId)) }),
});
