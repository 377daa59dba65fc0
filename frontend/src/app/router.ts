import { createRouter } from "@tanstack/react-router";
import * as account from "@/account/routes";
import * as assist from "@/assist/routes";
import * as augment from "@/augment/routes";
import * as compare from "@/compare/routes";
import { Failure, NotFound, Waiting } from "@/components/Status";
import * as data from "@/data/routes";
import * as editor from "@/editor/routes";
import * as jobs from "@/jobs/routes";
import * as predict from "@/predict/routes";
import * as projects from "@/projects/routes";
import * as runs from "@/runs/routes";
import * as stations from "@/stations/routes";
import * as teams from "@/teams/routes";
import * as transfer from "@/transfer/routes";
import * as watch from "@/watch/routes";
import { projectRoute, rootRoute } from "./routing";

const inProject = projectRoute.addChildren([
  ...assist.projectPages,
  ...augment.projectPages,
  ...compare.projectPages,
  ...data.projectPages,
  ...editor.projectPages,
  ...jobs.projectPages,
  ...predict.projectPages,
  ...projects.projectPages,
  ...runs.projectPages,
  ...stations.projectPages,
  ...teams.projectPages,
  ...transfer.projectPages,
  ...watch.projectPages,
]);

export const router = createRouter({
  routeTree: rootRoute.addChildren([
    inProject,
    ...projects.pages,
    ...account.pages,
    ...jobs.pages,
    ...runs.pages,
    ...teams.pages,
  ]),
  defaultPreload: "intent",
  defaultPendingComponent: Waiting,
  defaultPendingMinMs: 0,
  defaultErrorComponent: Failure,
  defaultNotFoundComponent: NotFound,
  scrollRestoration: true,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
