import { useInterval } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client, dataOf } from "@/api/client";
import { zone } from "../figures";

const POLL_MS = 500;
const TRUSTED_MS = 3000;

/** The station's state, for as long as it is fresh. Its own clock decides, since a request may hang and never fail. */
export function useLive(id: number) {
  const { data, error } = useQuery({
    queryKey: ["live", id],
    async queryFn() {
      const [asked, signal] = [Date.now(), AbortSignal.timeout(TRUSTED_MS)];
      const params = { path: { id }, query: { zone } };
      return { asked, now: await dataOf(client.GET("/api/stations/{id}/live/", { params, signal })) };
    },
    refetchInterval: POLL_MS,
    refetchIntervalInBackground: true,
    retry: false,
    gcTime: 0,
  });
  const [clock, setClock] = useState(Date.now);
  useInterval(() => setClock(Date.now()), POLL_MS / 2, { autoInvoke: true });
  const fresh = data && !error && Math.abs(clock - data.asked) < TRUSTED_MS;
  return { now: fresh ? data.now : undefined, lost: !fresh && !!(data ?? error) };
}
