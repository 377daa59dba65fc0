import { at, client, dataOf, type Schemas } from "@/api/client";

const HOME = {
  labeller: "/projects/$projectId/work",
  reviewer: "/projects/$projectId/work",
  operator: "/projects/$projectId/watch",
  engineer: "/projects/$projectId/images",
  manager: "/projects/$projectId/overview",
  owner: "/projects/$projectId/images",
} as const;

/** The page on which a project opens. */
export async function landingPage({ id, role, may }: Schemas["Project"]) {
  if (may.includes("manage_data")) {
    const params = { ...at(id).params, query: { limit: 1 } };
    const { results } = await dataOf(client.GET("/api/projects/{id}/images/", { params }));
    if (!results.length) return "/projects/$projectId/import";
  }
  return HOME[role];
}
