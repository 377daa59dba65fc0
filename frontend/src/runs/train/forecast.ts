import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";

/** What the form would start, asked once the typing has paused. */
export function useForecast(request: Schemas["NewSweepRequest"], enabled: boolean) {
  const { id } = useProject();
  const [settled] = useDebouncedValue(JSON.stringify(request), 300);
  const body = JSON.parse(settled) as Schemas["NewSweepRequest"];
  const options = { enabled, placeholderData: keepPreviousData };
  return api.useQuery("post", "/api/projects/{id}/run-forecast/", { ...at(id), body }, options);
}
