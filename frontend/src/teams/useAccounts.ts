import { useQuery } from "@tanstack/react-query";
import { client, cursorOf, dataOf, type Schemas } from "@/api/client";
import { useUser } from "@/app/session";

async function allAccounts(cursor?: string): Promise<Schemas["Account"][]> {
  const { results, next } = await dataOf(client.GET("/api/accounts/", { params: { query: { limit: 1000, cursor } } }));
  return [...results, ...(next ? await allAccounts(cursorOf(next)) : [])];
}

/** By name. Only administrators get them. */
export function useAccounts() {
  const queryFn = async () => (await allAccounts()).sort((a, b) => a.name.localeCompare(b.name));
  return useQuery({ queryKey: ["accounts"], queryFn, enabled: useUser().admin });
}
