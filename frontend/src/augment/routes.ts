import { IconAdjustments, IconCircles, IconCopy } from "@tabler/icons-react";
import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "@/app/routing";
import type { Values } from "@/components/SchemaFields";
import { text } from "@/text";
import type { Choice } from "./examples";
import type { Gate } from "./SpotClassifier";
import type { Step } from "./steps";

type Search = Record<string, unknown>;
export type Plan = { steps?: Step[]; version?: number; factor?: number; seed?: number };

const whole = (value: unknown) => (Number.isSafeInteger(value) ? (value as number) : undefined);
const choice = (search: Search): Choice => ({ image: whole(search.image), draw: whole(search.draw) });
const steps = ({ steps }: Search) =>
  Array.isArray(steps) ? steps.filter((step): step is Step => typeof step?.kind === "string") : undefined;

export const projectPages = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "augment",
    validateSearch: (search: Search): Choice & Plan & { job?: number } => ({
      ...choice(search),
      steps: steps(search),
      version: whole(search.version),
      factor: whole(search.factor),
      seed: whole(search.seed),
      job: whole(search.job),
    }),
    component: lazyRouteComponent(() => import("./AugmentPage")),
    staticData: { needs: "train", menu: { label: text.augment.title, icon: IconCopy, section: "data", order: 70 } },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "preprocess",
    validateSearch: (search: Search): Choice & { steps?: Step[] } => ({ ...choice(search), steps: steps(search) }),
    component: lazyRouteComponent(() => import("./PreprocessPage")),
    staticData: {
      needs: "train",
      menu: { label: text.augment.preprocess.title, icon: IconAdjustments, section: "models", order: 45 },
    },
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "spots",
    validateSearch: (search: Search): Choice & Gate & { settings?: Values } => ({
      ...choice(search),
      settings: search.settings instanceof Object ? (search.settings as Values) : undefined,
      model: whole(search.model),
      classes: Array.isArray(search.classes) ? search.classes.map(String) : undefined,
    }),
    component: lazyRouteComponent(() => import("./SpotsPage")),
    staticData: {
      needs: "view_results",
      menu: { label: text.augment.spots.title, icon: IconCircles, section: "models", order: 50 },
    },
  }),
] as const;
