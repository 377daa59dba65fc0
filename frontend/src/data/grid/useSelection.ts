import { useHotkeys } from "@mantine/hooks";
import { useMemo, useState } from "react";

export type Selection = ReturnType<typeof useSelection>;

const NOTHING = { picked: new Set<number>(), anchor: 0 };

/** Which of `ids` are selected. It starts afresh for each `list`, and what leaves the list leaves the selection. */
export function useSelection(ids: readonly number[] | undefined, list: string) {
  const [state, setState] = useState({ list, ...NOTHING });
  if (state.list !== list) setState({ list, ...NOTHING });
  const { picked, anchor } = state;
  const chosen = useMemo(() => (picked.size ? (ids ?? []).filter((id) => picked.has(id)) : []), [ids, picked]);
  const clear = () => setState({ list, ...NOTHING });
  const selectAll = () => setState({ list, picked: new Set(ids), anchor });

  /** With `range`, all from the last one clicked up to this one, loaded or not. */
  function toggle(id: number, range: boolean) {
    const all = ids ?? [];
    const [here, there] = [all.indexOf(id), range ? all.indexOf(anchor) : -1];
    const span = there < 0 ? [id] : all.slice(Math.min(here, there), Math.max(here, there) + 1);
    const next = new Set(picked);
    for (const each of span) next[picked.has(id) ? "delete" : "add"](each);
    setState({ list, picked: next, anchor: id });
  }

  const onPage = (act: () => void) => (event: KeyboardEvent) => {
    if ((event.target as Element).closest("[role=dialog], [role=menu], input:not([type=checkbox])")) return;
    event.preventDefault();
    act();
  };
  const asIs = { preventDefault: false };
  useHotkeys(
    [
      ["mod+A", onPage(selectAll), asIs],
      ["Escape", onPage(clear), asIs],
    ],
    [],
  );
  return { chosen, has: (id: number) => picked.has(id), toggle, selectAll, clear };
}
