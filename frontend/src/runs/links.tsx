import { useProject } from "@/app/session";
import { ButtonLink, TextLink } from "@/components/links";
import { text } from "@/text";
import type { Figures } from "./Figures";

/** Plain text if the model has been deleted. */
export function ModelLink({ id, label }: { id: number | null; label: string }) {
  const { params } = useProject();
  if (id === null) return label;
  return (
    <TextLink to="/projects/$projectId/models/$modelId" params={{ ...params, modelId: id }}>
      {label}
    </TextLink>
  );
}

export function RunLink({ id, label }: { id: number; label: string }) {
  return (
    <TextLink to="/projects/$projectId/runs/$runId" params={{ ...useProject().params, runId: id }}>
      {label}
    </TextLink>
  );
}

export function SweepLink({ id, label }: { id: number; label: string }) {
  return (
    <TextLink to="/projects/$projectId/runs/sweeps/$sweepId" params={{ ...useProject().params, sweepId: id }}>
      {label}
    </TextLink>
  );
}

type CompareProps = { models: number[]; version?: number; label?: string; variant?: string };

export function CompareButton({ models, version, label = text.runs.compare(models.length), variant }: CompareProps) {
  return (
    <ButtonLink
      to="/projects/$projectId/compare"
      params={useProject().params}
      search={{ models, version }}
      variant={variant}
    >
      {label}
    </ButtonLink>
  );
}

export function PredictionsButton({ model, figures, variant }: { model: number; figures: Figures; variant?: string }) {
  const search = { models: [model], version: figures.version, split: figures.split, focus: { model } };
  return (
    <ButtonLink to="/projects/$projectId/compare" params={useProject().params} search={search} variant={variant}>
      {text.runs.run.inspect}
    </ButtonLink>
  );
}

/** Nothing for those who may not train. */
export function TrainButton({ variant, label = text.runs.train.newRun }: { variant?: string; label?: string }) {
  const { params, can } = useProject();
  return (
    can("train") && (
      <ButtonLink to="/projects/$projectId/train" params={params} variant={variant}>
        {label}
      </ButtonLink>
    )
  );
}

/** For a preset whose method goes on to a station. */
export function PresetStationButton({ template }: { template?: string }) {
  const { params, can } = useProject();
  if (!template || !can("manage_stations")) return null;
  return (
    <ButtonLink to="/projects/$projectId/stations" params={params} search={{ template }} variant="default">
      {text.stations.ofPreset}
    </ButtonLink>
  );
}
