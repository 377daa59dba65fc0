import { useDebouncedValue, useElementSize, useLocalStorage } from "@mantine/hooks";
import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useLayoutEffect, type ComponentProps } from "react";
import { api } from "@/api/client";
import { Refusal } from "@/components/Status";
import { CAPTION_HEIGHT, Tile, type Card } from "./Tile";

const PAGE = 48;

type CardsPath = `/api/projects/{id}/${"image" | "defect"}-cards/` | "/api/versions/{id}/item-cards/";

type Props = Omit<ComponentProps<typeof Tile>, "card"> & {
  ids: readonly number[];
  /** Where their cards come from. */
  source: { path: CardsPath; id: number };
  /** Names the list, so that the grid can return to its place in it. */
  list: string;
};

export const useTileSize = () =>
  useLocalStorage({ key: "flawline:tile-size", defaultValue: 170, getInitialValueInEffect: false });

/** Tiles for any number of ids. Only those in sight exist, and only their cards are loaded. */
export function Grid(props: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [tileSize] = useTileSize();
  const columns = Math.max(Math.floor(width / tileSize), 2);
  const rowHeight = Math.round(width / columns) + CAPTION_HEIGHT;
  return (
    <div ref={ref} className="grid-scroller" data-testid="grid">
      {width > 0 && <Rows {...props} scroller={() => ref.current} columns={columns} rowHeight={rowHeight} />}
    </div>
  );
}

type Layout = { scroller: () => HTMLDivElement | null; columns: number; rowHeight: number };

function Rows({ ids, source, list, scroller, columns, rowHeight, ...tile }: Props & Layout) {
  const place = `flawline:place:${list}`;
  // In tiles, not pixels, so that it outlasts a change of the window's width.
  const keptOffset = () => (Number(sessionStorage.getItem(place)) / columns) * rowHeight;
  const virtualizer = useVirtualizer({
    count: Math.ceil(ids.length / columns),
    getScrollElement: scroller,
    estimateSize: () => rowHeight,
    initialOffset: keptOffset,
    overscan: 2,
  });
  useLayoutEffect(() => {
    virtualizer.measure();
    const element = virtualizer.options.getScrollElement();
    if (!element) return;
    element.scrollTop = (Number(sessionStorage.getItem(place)) / columns) * rowHeight;
    const keep = () => sessionStorage.setItem(place, String((element.scrollTop / rowHeight) * columns));
    element.addEventListener("scroll", keep, { passive: true });
    return () => element.removeEventListener("scroll", keep);
  }, [virtualizer, place, columns, rowHeight]);

  const rows = virtualizer.getVirtualItems();
  const [first, last] = [(rows[0]?.index ?? 0) * columns, ((rows.at(-1)?.index ?? -1) + 1) * columns];
  const { cards, error } = useCards(source, ids, first, last);
  return (
    <div style={{ position: "relative", height: Math.ceil(ids.length / columns) * rowHeight }}>
      {rows.map(({ index }) => (
        <div
          key={index}
          className="grid-row"
          style={{ top: index * rowHeight, gridTemplateColumns: `repeat(${columns}, 1fr)` }}
        >
          {ids.slice(index * columns, (index + 1) * columns).map((id) => (
            <Tile key={id} card={cards.get(id)} {...tile} />
          ))}
        </div>
      ))}
      <div style={{ position: "sticky", top: 0, background: "var(--page)" }}>
        <Refusal error={error} />
      </div>
    </div>
  );
}

function useCards({ path, id }: Props["source"], ids: readonly number[], first: number, last: number) {
  const [from, to] = [Math.floor(first / PAGE), Math.ceil(Math.min(last, ids.length) / PAGE)];
  // While the scrollbar is dragged, pages fly past that nobody will see.
  const [settled] = useDebouncedValue(from, 60);
  const pages = useQueries({
    queries: Array.from({ length: Math.max(to - from, 0) }, (_, step) => {
      const query = { ids: ids.slice((from + step) * PAGE, (from + step + 1) * PAGE) };
      const options = { enabled: Math.abs(from - settled) <= 2, gcTime: 60_000 };
      return api.queryOptions("get", path, { params: { path: { id }, query } }, options);
    }),
  });
  const cards = new Map<number, Card>(pages.flatMap(({ data }) => data?.results.map((card) => [card.id, card]) ?? []));
  return { cards, error: pages.find((page) => page.error)?.error };
}
