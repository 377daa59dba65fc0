import { IconArrowBackUp, IconCircleCheck, IconEye } from "@tabler/icons-react";
import { Link, type LinkOptions } from "@tanstack/react-router";
import { memo, type MouseEvent } from "react";
import type { Schemas } from "@/api/client";
import { Overlay } from "@/components/Overlay";
import { text } from "@/text";
import { count } from "@/text/format";
import type { Selection } from "./useSelection";
import "./grid.css";

export type Card = Schemas["Card"];
export type ColourOf = (name: string) => string;

/** What a tile is taller than wide: its two lines of text. */
export const CAPTION_HEIGHT = 40;

const REVIEW_ICONS = {
  submitted: [IconEye, "dimmed"],
  approved: [IconCircleCheck, "teal-text"],
  returned: [IconArrowBackUp, "orange-text"],
} as const;

type Props = { card?: Card; colourOf: ColourOf; linkOf: (card: Card) => LinkOptions; selection?: Selection };

export function Tile({ card, colourOf, linkOf, selection }: Props) {
  if (!card) {
    return (
      <div className="tile">
        <div className="tile-waiting" />
      </div>
    );
  }
  const selected = selection?.has(card.id);
  const selecting = !!selection?.chosen.length;
  function click(event: MouseEvent) {
    if (!selection || !(selecting || event.shiftKey) || !card) return;
    event.preventDefault();
    selection.toggle(card.id, event.shiftKey);
  }
  return (
    <div className="tile" data-selected={selected || undefined} data-selecting={selecting || undefined}>
      <Link {...linkOf(card)} className="plain" title={card.name} onClick={click} draggable={false}>
        <Face card={card} colourOf={colourOf} />
      </Link>
      {selection && (
        <input
          type="checkbox"
          className="tile-check"
          aria-label={text.data.grid.select(card.name)}
          checked={selected}
          readOnly
          onClick={(event) => selection.toggle(card.id, event.shiftKey)}
        />
      )}
    </div>
  );
}

const Face = memo(function Face({ card, colourOf }: { card: Card; colourOf: ColourOf }) {
  const classes = [...new Set([...card.tags, ...card.shapes.map((shape) => shape.class)])];
  const [ReviewIcon, colour] = card.review === "open" ? [] : REVIEW_ICONS[card.review];
  return (
    <>
      <Overlay src={card.picture} alt="" size={card.size} shapes={card.shapes} colourOf={colourOf} />
      <div className="tile-line" style={{ marginTop: 4 }}>
        <span>{card.name.split("/").at(-1)}</span>
        {ReviewIcon && (
          <ReviewIcon size={14} color={`var(--mantine-color-${colour})`} title={text.teams.states[card.review]} />
        )}
        {card.split && <span className="tile-note">{text.data.splits[card.split]}</span>}
      </div>
      <div className="tile-line tile-note">
        <span>
          {card.state !== "defective" && (
            <span style={{ marginRight: 8, color: card.state === "good" ? "var(--mantine-color-teal-text)" : "" }}>
              {text.data.states[card.state]}
            </span>
          )}
          {classes.slice(0, 4).map((name) => (
            <span key={name} style={{ marginRight: 8 }}>
              <span className="tile-dot" style={{ background: colourOf(name) }} />
              {name}
            </span>
          ))}
        </span>
        {card.shape_count > 1 && (
          <span title={text.data.grid.shapes(card.shape_count)}>×{count(card.shape_count)}</span>
        )}
      </div>
    </>
  );
});
