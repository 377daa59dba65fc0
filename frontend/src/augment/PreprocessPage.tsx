import { useSearch } from "@tanstack/react-router";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { NeedsImages } from "./examples";
import { SideBySide } from "./SideBySide";
import { StepList } from "./StepList";
import { StepPreview } from "./StepPreview";
import { useDraft, type Step } from "./steps";

const words = text.augment.preprocess;
const NO_STEPS: Step[] = [];

export default function PreprocessPage() {
  const [draft, change] = useDraft(useSearch({ from: "/projects/$projectId/preprocess" }));
  const { params } = useProject();
  const steps = draft.steps ?? NO_STEPS;
  const settings = (
    <>
      <StepList table="preprocessing" value={steps} onChange={(steps) => change({ steps })} />
      {steps.length > 0 && (
        <ButtonLink to="/projects/$projectId/train" params={params} search={{ settings: { preprocessing: steps } }}>
          {words.train}
        </ButtonLink>
      )}
    </>
  );
  return (
    <Page title={words.title} hint={words.hint}>
      <NeedsImages>
        <SideBySide settings={settings}>
          <Panel>
            <StepPreview table="preprocessing" steps={steps} rows={2} choice={draft} onChoose={change} />
          </Panel>
        </SideBySide>
      </NeedsImages>
    </Page>
  );
}
