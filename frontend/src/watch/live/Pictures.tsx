import { useEffect, useRef, useState } from "react";
import type { Schemas } from "@/api/client";
import { text } from "@/text";
import { LOOKS } from "../Verdict";
import { pictureUrl, ViewPicture } from "../ViewPicture";
import classes from "./live.module.css";

type Part = Schemas["PartInFull"];

/** One after the other, so that large pictures cannot take the connections that the verdicts need. */
async function preload(part: Part) {
  for (const place of part.views.keys()) {
    const src = pictureUrl(part, place);
    // A picture that fails shows its name instead.
    if (src)
      await Object.assign(new Image(), { src })
        .decode()
        .catch(() => {});
  }
}

/** They change all at once, when they have loaded, and fade while they are not those of the present part. */
export function Pictures({ part, present }: { part: Part; present: boolean }) {
  const [shown, setShown] = useState<Part>();
  const loading = useRef(false);
  useEffect(() => {
    if (loading.current || shown?.id === part.id) return;
    loading.current = true;
    void preload(part).then(() => {
      loading.current = false;
      setShown(part);
    });
  }, [part, shown]);

  return (
    <div className={classes.pictures} data-old={!present || shown?.id !== part.id}>
      {shown?.views.map(({ view, verdict }, place) => {
        const { Icon } = LOOKS[verdict];
        return (
          <figure key={place}>
            <ViewPicture part={shown} place={place} />
            <figcaption>
              <Icon size="1.1em" stroke={3} color={LOOKS[verdict].colour} aria-label={text.watch.verdicts[verdict]} />
              <b>{view}</b>
              <span>{shown.part}</span>
            </figcaption>
          </figure>
        );
      })}
    </div>
  );
}
