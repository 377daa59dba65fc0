import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { api } from "@/api/client";
import type { Values } from "@/components/SchemaFields";

/** A step's kind and the settings that differ from its defaults. The server checks them. */
export type Step = Values & { kind: string };
export type Table = "augmentation" | "preprocessing";

export const useStepTables = () => api.useSuspenseQuery("get", "/api/steps/", {}, { staleTime: "static" }).data;

/** For previews: the last picture stays until the next is there, and none is kept or fetched again. */
export const LIVE = { placeholderData: keepPreviousData, staleTime: "static", gcTime: 0 } as const;

/** The value, once typing has paused. */
export const useSettled = <T>(value: T) => useDebouncedValue(value, 200)[0];

/** Form state that starts from the URL. Inputs see a change at once; the URL follows when typing pauses. */
export function useDraft<T extends object>(initial: T) {
  const [first] = useState(initial);
  const [draft, setDraft] = useState(first);
  const settled = useSettled(draft);
  const navigate = useNavigate();
  useEffect(() => {
    if (settled !== first) void navigate({ to: ".", search: settled, replace: true, resetScroll: false });
  }, [settled, first, navigate]);
  return [draft, (change: Partial<T>) => setDraft((old) => ({ ...old, ...change }))] as const;
}
