import { Tabs } from "@mantine/core";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { Page } from "@/components/Page";
import { text } from "@/text";

type Tab = keyof typeof text.watch.tabs;

/** The station in the URL. `params` is for links. */
export function useStation() {
  const stationId = Number(useParams({ strict: false }).stationId);
  const { name } = api.useSuspenseQuery("get", "/api/stations/{id}/", at(stationId), { staleTime: 30_000 }).data;
  return { id: stationId, name, params: { ...useProject().params, stationId } };
}

export function StationFrame({ tab, actions, children }: { tab: Tab; actions?: ReactNode; children: ReactNode }) {
  const { name, params } = useStation();
  return (
    <Page title={name} actions={actions}>
      <Tabs value={tab} mt={-8}>
        <Tabs.List>
          {(Object.keys(text.watch.tabs) as Tab[]).map((each) => (
            <Tabs.Tab
              key={each}
              value={each}
              renderRoot={(props) => (
                <Link to={`/projects/$projectId/watch/$stationId/${each}`} params={params} {...props} />
              )}
            >
              {text.watch.tabs[each]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </Tabs>
      {children}
    </Page>
  );
}
