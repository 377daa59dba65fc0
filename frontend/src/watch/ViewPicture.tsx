import type { Schemas } from "@/api/client";
import { text } from "@/text";
import classes from "./watch.module.css";

type Part = Schemas["PartInFull"];

const words = text.watch.part;

/** Nothing if the view has no picture to show. */
export function pictureUrl(part: Part, place: number, { side = 1024, plain = false } = {}) {
  if (!part.pictured.includes(place) || !part.views[place]?.size) return;
  return `/api/parts/${part.id}/views/${place}/picture/?side=${side}&plain=${plain}&v=${part.key}`;
}

export function ViewPicture({ part, place, plain }: { part: Part; place: number; plain?: boolean }) {
  const [src, view] = [pictureUrl(part, place, { plain }), part.views[place]];
  if (!src) return <div className={classes.picture}>{view?.size ? words.notKept : words.unreadable}</div>;
  return <img className={classes.picture} src={src} alt={words.picture(view?.view ?? "", part.part)} />;
}
