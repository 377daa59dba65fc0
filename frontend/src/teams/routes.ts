import { IconChartBar, IconChecklist, IconHistory, IconUsers, IconUserShield } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { projectRoute, rootRoute } from "@/app/routing";
import { text } from "@/text";
import { landingPage } from "./landing";
import { progressSearch } from "./progressSearch";

const auditPage = lazyRouteComponent(() => import("@/audit/AuditPage"));
const auditMenu = { label: text.account.audit.title, icon: IconHistory };

export const pages = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: "accounts",
    component: lazyRouteComponent(() => import("./AccountsPage")),
    staticData: { needs: "administer", menu: { label: text.teams.accounts.title, icon: IconUserShield, order: 50 } },
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: "audit",
    component: auditPage,
    staticData: { needs: "administer", menu: { ...auditMenu, order: 80 } },
  }),
] as const;

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "/",
    beforeLoad: async ({ context: { project }, params }): Promise<never> => {
      throw redirect({ to: await landingPage(project), params, replace: true });
    },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "work",
    component: lazyRouteComponent(() => import("./WorkPage")),
    staticData: { needs: "label", menu: { label: text.teams.work.title, icon: IconChecklist, order: 10 } },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "progress",
    validateSearch: progressSearch,
    component: lazyRouteComponent(() => import("./ProgressPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.teams.progress.title, icon: IconChartBar, section: "project", order: 5 },
    },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "members",
    component: lazyRouteComponent(() => import("./MembersPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.teams.members.title, icon: IconUsers, section: "project", order: 20 },
    },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "audit",
    component: auditPage,
    staticData: { needs: "manage_project", menu: { ...auditMenu, section: "project", order: 80 } },
  }),
] as const;
