import type { Schemas } from "@/api/client";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { bytes, duration } from "@/text/format";
import { Facts, shown } from "../Facts";
import { ModelLink, RunLink } from "../links";

/** An uploaded model's origin may hold anything. */
const entries = (value: unknown) => (value instanceof Object ? (value as Record<string, unknown>) : {});
const said = (value: unknown) => value != null && shown(value);

export function Origin({ model }: { model: Schemas["ModelDetail"] }) {
  const words = text.runs.model.origin;
  const { origin, parent, run, figures } = model;
  const settings = { ...entries(origin.settings), ...entries(origin.chosen) };
  const elsewhere =
    model.uploaded && origin.project != null && words.elsewhere(shown(origin.project), shown(origin.version));
  return (
    <>
      <Panel title={words.title}>
        <Facts
          rows={[
            [words.run, run !== null && <RunLink id={run} label={text.runs.run.title(run, model.name)} />],
            [text.runs.train.recipe, said(origin.recipe)],
            [text.runs.train.data.label, elsewhere || text.runs.models.source(model)],
            [words.generated, origin.generated_data === true && text.runs.yes],
            [words.startedFrom, parent ? <ModelLink {...parent} /> : said(origin.started_from)],
            [words.code, said(origin.flawline) && words.versions(shown(origin.flawline), said(origin.torch))],
            [words.hardware, said(entries(origin.training).hardware)],
            [words.processor, said(origin.processor)],
            [words.time, model.training_seconds !== null && duration(model.training_seconds)],
            [words.size, model.byte_count !== null && bytes(model.byte_count)],
            [words.latency, figures?.latency_ms != null && words.milliseconds(figures.latency_ms)],
          ]}
        />
      </Panel>
      {Object.keys(settings).length > 0 && (
        <Panel title={text.runs.run.settings}>
          <Facts rows={Object.entries(settings).map(([key, value]) => [key, said(value)])} />
        </Panel>
      )}
    </>
  );
}
