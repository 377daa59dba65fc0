import { Button } from "@mantine/core";
import { useEffect, useEffectEvent, useRef } from "react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { Page } from "@/components/Page";
import { isActive } from "@/jobs/useJob";
import { text } from "@/text";
import { useCatalogue } from "./catalogue";
import { CompareButton, PresetStationButton } from "./links";
import { sweepRoute } from "./routes";
import { RunTable } from "./RunTable";

export default function SweepPage() {
  const words = text.runs.sweep;
  const { sweepId } = sweepRoute.useParams();
  const navigate = sweepRoute.useNavigate();
  const { can } = useProject();
  const { data: sweep } = api.useSuspenseQuery("get", "/api/sweeps/{id}/", at(sweepId), {
    refetchInterval: ({ state }) => !!state.data?.runs.some(({ job }) => isActive(job)) && 1000,
    gcTime: 0,
  });
  const preset = useCatalogue().presets.find(({ name }) => name === sweep.preset);
  const cancel = api.useMutation("post", "/api/sweeps/{id}/cancel/");
  const active = sweep.runs.some(({ job }) => isActive(job));
  const models = sweep.runs.flatMap(({ job, model }) => (model && job.state === "done" ? [model.id] : []));

  // Those who watch it end go on to the comparison, unless a run has failed: that should be seen first.
  const watched = useRef(active);
  const ended = useEffectEvent(() => {
    if (watched.current && models.length === sweep.runs.length) {
      void navigate({ to: "/projects/$projectId/compare", search: { models } });
    }
  });
  useEffect(() => {
    if (!active) ended();
    watched.current = active;
  }, [active]);

  const actions = (
    <>
      {active && can("train") && (
        <Button variant="default" onClick={() => cancel.mutate(at(sweep.id))}>
          {words.cancel}
        </Button>
      )}
      <PresetStationButton template={preset?.station} />
      {models.length > 0 && <CompareButton models={models} />}
    </>
  );
  return (
    <Page title={words.title(sweep.name)} hint={words.hint(models.length, sweep.runs.length, active)} actions={actions}>
      <RunTable runs={sweep.runs} inSweep />
    </Page>
  );
}
