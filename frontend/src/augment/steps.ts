import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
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

/** Form state that inputs see at once, and that `save` writes to the URL when typing pauses. */
export function useDraft<T extends object>(initial: T, save: (draft: T) => unknown) {
  const [draft, setDraft] = useState(initial);
  const [first] = useState(initial);
  const settled = useSettled(draft);
  const write = useEffectEvent(save);
  useEffect(() => {
    if (settled !== first) write(settled);
  }, [settled, first]);
  return [draft, (change: Partial<T>) => setDraft((old) => ({ ...old, ...change }))] as const;
}
