import { useSearch } from "@tanstack/react-router";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { NeedsImages } from "./examples";
import { MultiplyForm, MultiplyOutcome } from "./Multiply";
import { SideBySide } from "./SideBySide";
import { StepList } from "./StepList";
import { StepPreview } from "./StepPreview";
import { useDraft, useStepTables, type Step } from "./steps";

export default function AugmentPage() {
  const [draft, change] = useDraft(useSearch({ from: "/projects/$projectId/augment" }));
  const defaults = useStepTables().default_augmentation as Step[];
  const steps = draft.steps ?? defaults;
  const settings = (
    <>
      <StepList table="augmentation" value={steps} onChange={(steps) => change({ steps })} />
      <MultiplyForm plan={{ ...draft, steps }} onChange={change} onStarted={(job) => change({ job })} />
    </>
  );
  return (
    <Page title={text.augment.title} hint={text.augment.hint}>
      <NeedsImages>
        {draft.job && <MultiplyOutcome id={draft.job} />}
        <SideBySide settings={settings}>
          <Panel>
            <StepPreview
              table="augmentation"
              steps={steps}
              seed={draft.seed}
              rows={3}
              choice={draft}
              onChoose={change}
            />
          </Panel>
        </SideBySide>
      </NeedsImages>
    </Page>
  );
}
