/** What the comparison page shows. All of it is in the URL. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { createContext, use } from "react";
import { api, type Schemas } from "@/api/client";
import type { paths } from "@/api/schema";
import { useProject } from "@/app/session";
import type { text } from "@/text";

export type Comparison = Schemas["Comparison"];
export type Model = Schemas["ComparedModel"];
export type Metric = Comparison["metric"];
export type Tab = keyof typeof text.compare.tabs;

type EvidenceQuery = paths["/api/projects/{id}/comparison/images/"]["get"]["parameters"]["query"];
/** The images behind one figure. It may name other models, another split or thresholds on trial. */
export type Focus = Pick<EvidenceQuery, "model"> & Partial<Omit<EvidenceQuery, "offset" | "limit">>;

export type CompareState = {
  models?: number[];
  version?: number;
  split?: Comparison["split"];
  metric?: Metric;
  baseline?: number;
  tab?: Tab;
  /** The model whose errors or thresholds are shown. */
  model?: number;
  thresholds?: number[];
  focus?: Focus;
  /** The place of the open image among those of `focus`. */
  image?: number;
};

export const PART_RATES = ["escapes", "false_rejects"] as const;

export const StateContext = createContext<CompareState>({});

export const selectionOf = ({ models = [], version, split }: CompareState) => ({ models, version, split });

export function useCompareState() {
  const [state, navigate, { params }] = [use(StateContext), useNavigate(), useProject()];
  const linkTo = (change: CompareState) =>
    ({ to: "/projects/$projectId/compare", params, search: { ...state, ...change }, resetScroll: false }) as const;
  const change = (next: CompareState, replace = false) => void navigate({ ...linkTo(next), replace });
  return { state, linkTo, change, projectId: params.projectId };
}

export function comparisonQuery(id: number, state: CompareState) {
  const query = { ...selectionOf(state), metric: state.metric, baseline: state.baseline };
  return api.queryOptions(
    "get",
    "/api/projects/{id}/comparison/",
    { params: { path: { id }, query } },
    { staleTime: 3000 },
  );
}

export const useComparison = (state: CompareState) =>
  useQuery({
    ...comparisonQuery(useProject().id, state),
    enabled: !!state.models?.length,
    placeholderData: keepPreviousData,
  });

/** The model that the errors and thresholds tabs are about. */
export const subjectOf = ({ models }: Comparison, state: CompareState) =>
  (models.find(({ id }) => id === state.model) ?? models[0]) as Model;
