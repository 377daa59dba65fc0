import { Button } from "@mantine/core";
import { useFullscreen } from "@mantine/hooks";
import { IconAlertTriangle, IconMaximize } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";
import { count } from "@/text/format";
import { toTheSecond } from "../figures";
import { StationFrame, useStation } from "../StationFrame";
import { Figure, Tally } from "../Tally";
import { LOOKS } from "../Verdict";
import classes from "./live.module.css";
import { Pictures } from "./Pictures";
import { Product } from "./Product";
import { presentPart, Signal } from "./Signal";
import { useLive } from "./useLive";

type Run = Schemas["LiveRun"];

const words = text.watch.live;
const outputName = (name: string) => words.outputNames[name] ?? name;

function Warnings({ run }: { run: Run }) {
  const down = run.outputs.filter(({ ok }) => !ok).map(({ name }) => outputName(name));
  return [run.problem, down.length > 0 && words.outputsDown(down)].filter(Boolean).map((warning, place) => (
    <div key={place} role="alert" className={classes.warning}>
      <IconAlertTriangle size="1.2em" /> {warning}
    </div>
  ));
}

function Outputs({ run }: { run: Run }) {
  return (
    <section aria-label={words.outputs} className={classes.card}>
      <h3>{words.outputs}</h3>
      {!run.outputs.length && <small>{words.noOutputs}</small>}
      {run.outputs.map(({ name, ok, detail }, place) => {
        const { Icon, colour } = LOOKS[ok ? "pass" : "fail"];
        return (
          <div key={place} className={classes.output}>
            <Icon size="1.1em" stroke={3} color={colour} />
            <span>
              {outputName(name)}: <b>{ok ? words.up : words.down}</b> <small>{detail}</small>
            </span>
          </div>
        );
      })}
    </section>
  );
}

function Recent({ parts, old }: { parts: Schemas["LoggedPart"][]; old: boolean }) {
  const { params } = useProject();
  return (
    <section aria-label={words.recent} className={classes.recent} data-old={old}>
      <h3>{words.recent}</h3>
      {parts.map(({ id, part, verdict, time }) => {
        const { Icon, colour, ink } = LOOKS[verdict];
        return (
          <Link
            key={id}
            to="/projects/$projectId/watch/parts/$partId"
            params={{ ...params, partId: id }}
            title={`${part}, ${toTheSecond(time)}`}
            style={{ background: colour, color: ink }}
          >
            <Icon size="1.8em" stroke={3} aria-label={text.watch.verdicts[verdict]} />
            <small>{part.length > 9 ? `…${part.slice(-8)}` : part}</small>
          </Link>
        );
      })}
    </section>
  );
}

export default function LivePage() {
  const { id, name } = useStation();
  const { now, lost } = useLive(id);
  const { ref, toggle, fullscreen } = useFullscreen<HTMLDivElement>();
  const run = now?.state === "running" ? now.run : null;
  const [present, lot] = [!!presentPart(now), text.watch.ofLot(now?.recent[0]?.lot ?? "")];
  const enlarge = (
    <Button variant="default" leftSection={<IconMaximize size={16} />} onClick={toggle}>
      {words.fullScreen}
    </Button>
  );
  return (
    <StationFrame tab="live" actions={enlarge}>
      <div ref={ref} className={classes.screen}>
        <div className={classes.board}>
          {fullscreen && <h1>{name}</h1>}
          <Signal now={now} lost={lost} />
          {run && <Warnings run={run} />}
          {now && (
            <div className={classes.columns}>
              <div className={classes.column}>
                {now.recent.length > 0 && <Recent parts={now.recent} old={!present} />}
                {now.current && <Pictures part={now.current} present={present} />}
              </div>
              <div className={classes.column}>
                <section aria-label={text.watch.today} className={classes.card}>
                  <h3>{text.watch.today}</h3>
                  <Tally counts={now.today} />
                </section>
                {now.lot && (
                  <section aria-label={lot} className={classes.card}>
                    <h3>{lot}</h3>
                    <Tally counts={now.lot} />
                  </section>
                )}
              </div>
            </div>
          )}
          {run && (
            <div className={classes.footer}>
              <Product station={id} run={run} />
              <Outputs run={run} />
              <dl className={classes.card}>
                <Figure name={words.rate} value={count(Math.round(60 * run.rate))} />
                {now?.behind && run.backlog > 0 && <dd>{words.backlog(run.backlog)}</dd>}
              </dl>
            </div>
          )}
        </div>
      </div>
    </StationFrame>
  );
}
