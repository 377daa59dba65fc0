import { createRoute } from "@tanstack/react-router";
import { projectRoute } from "@/app/routing";

export const projectPages = [createRoute({ getParentRoute: () => projectRoute, path: "augment" })] as const;
