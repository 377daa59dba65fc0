import { text } from "@/text";
import { count } from "@/text/format";
import { shownYield, type Counts } from "./figures";
import classes from "./watch.module.css";

const words = text.watch.counts;

export function Figure({ name, value }: { name: string; value: string }) {
  return (
    <div className={classes.figure}>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </div>
  );
}

/** Its size follows that of the text around it. */
export function Tally({ counts }: { counts: Counts }) {
  return (
    <dl className={classes.figures}>
      <Figure name={words.yield} value={shownYield(counts)} />
      {(["passed", "failed", "errors"] as const).map((name) => (
        <Figure key={name} name={words[name]} value={count(counts[name])} />
      ))}
    </dl>
  );
}
