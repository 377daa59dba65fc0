import { IconFolders, IconSettings } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { projectRoute, rootRoute } from "@/app/routing";
import { text } from "@/text";

export const pages = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "/",
    component: lazyRouteComponent(() => import("./ProjectsPage")),
    staticData: { menu: { label: text.projects.title, icon: IconFolders, order: 0 } },
  }),
  // Reached only once the administrator exists: before that, the login gate answers this path.
  createRoute({
    getParentRoute: () => rootRoute,
    path: "setup",
    beforeLoad: (): never => {
      throw redirect({ to: "/", replace: true });
    },
  }),
] as const;

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "settings",
    component: lazyRouteComponent(() => import("./SettingsPage")),
    staticData: {
      needs: "manage_project",
      menu: { label: text.projects.settings, icon: IconSettings, section: "project", order: 90 },
    },
  }),
] as const;
