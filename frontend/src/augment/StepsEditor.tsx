import { Suspense, useState } from "react";
import { Waiting } from "@/components/Status";
import type { Choice } from "./examples";
import { SideBySide } from "./SideBySide";
import { StepList, type StepListProps } from "./StepList";
import { StepPreview } from "./StepPreview";

/** A list of steps with its live preview, as one field of a larger form. */
export function StepsEditor(list: StepListProps) {
  const [choice, setChoice] = useState<Choice>({});
  return (
    <Suspense fallback={<Waiting />}>
      <SideBySide settings={<StepList {...list} />}>
        {list.value.length > 0 && (
          <StepPreview table={list.table} steps={list.value} rows={1} choice={choice} onChoose={setChoice} />
        )}
      </SideBySide>
    </Suspense>
  );
}
