import { IconHourglass, IconPlayerStop, IconPlugConnectedX, IconRefresh, type Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";
import { duration } from "@/text/format";
import { toTheSecond } from "../figures";
import { LOOKS } from "../Verdict";
import classes from "./live.module.css";

type Now = Schemas["StationNow"];

const words = text.watch.live;
const CURRENT_SECONDS = 15;
const MOST_REASONS = 3;

/** The part whose verdict may stand on the screen. */
export const presentPart = (now?: Now) => (now?.current && now.current.age < CURRENT_SECONDS ? now.current : undefined);

function Notice({
  icon: Icon,
  title,
  alarm,
  children,
}: {
  icon: Icon;
  title: string;
  alarm?: boolean;
  children?: ReactNode;
}) {
  return (
    <section aria-label={words.signal} className={`${classes.signal} ${classes.notice}`} data-alarm={alarm}>
      <h2>
        <Icon size="1em" /> {title}
      </h2>
      <p>{children}</p>
    </section>
  );
}

/** The one thing to read from across the hall: the present verdict, or why there is none. */
export function Signal({ now, lost }: { now?: Now; lost: boolean }) {
  const [project, part] = [useProject(), presentPart(now)];
  if (lost) {
    return (
      <Notice icon={IconPlugConnectedX} title={words.lost} alarm>
        {words.lostHint}
      </Notice>
    );
  }
  if (!now) return <Notice icon={IconRefresh} title={words.connecting} />;
  if (now.state !== "running") {
    const command = `flawline station run "${project.name}/${now.name}"`;
    return (
      <Notice icon={IconPlayerStop} title={words.notRunning} alarm>
        {words[`${now.state}Hint`](now.run ? toTheSecond(now.run.heard) : command)}
      </Notice>
    );
  }
  if (now.behind) {
    return (
      <Notice icon={IconRefresh} title={words.behind}>
        {words.behindHint}
      </Notice>
    );
  }
  if (!part) {
    return (
      <Notice icon={IconHourglass} title={words.waiting}>
        {now.current ? words.idleHint(duration(now.current.age)) : words.firstHint}
      </Notice>
    );
  }
  const { Icon, colour, ink } = LOOKS[part.verdict];
  return (
    <section
      aria-label={words.signal}
      className={`${classes.signal} ${classes.verdict}`}
      style={{ background: colour, color: ink }}
    >
      <h2>
        <Icon size="1em" stroke={2.6} /> {text.watch.verdicts[part.verdict]}
      </h2>
      <div>
        <strong>{part.part}</strong>
        <p>
          {[part.lot && text.watch.ofLot(part.lot), words.ago(duration(Math.floor(part.age)))]
            .filter(Boolean)
            .join(" · ")}
        </p>
        {part.reasons.slice(0, MOST_REASONS).map((reason, place) => (
          <p key={place} className={classes.reason}>
            {reason.text}
          </p>
        ))}
        {part.reasons.length > MOST_REASONS && <p>{words.moreReasons(part.reasons.length - MOST_REASONS)}</p>}
      </div>
    </section>
  );
}
