import { api } from "@/api/client";
import type { JsonSchema } from "@/components/SchemaFields";

export const useCatalogue = () => api.useSuspenseQuery("get", "/api/recipes/", {}, { staleTime: "static" }).data;

/** A recipe's settings by name. */
export const fieldsOf = (recipe?: { settings: JsonSchema }) => recipe?.settings.properties ?? {};
