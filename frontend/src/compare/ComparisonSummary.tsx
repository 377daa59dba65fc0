import { Stack } from "@mantine/core";
import { Refusal, Waiting } from "@/components/Status";
import { ClassTable } from "./ModelTable";
import { StateContext, useComparison } from "./state";
import { Verdict } from "./Verdict";

/** For other pages: the verdict and the table by class, against the first of `models`. */
export function ComparisonSummary({ models, version }: { models: number[]; version?: number }) {
  const { data: comparison, error } = useComparison({ models, version });
  if (error) return <Refusal error={error} />;
  if (!comparison) return <Waiting />;
  return (
    <StateContext value={{ models, version }}>
      <Stack>
        <Verdict comparison={comparison} />
        {comparison.models.length > 0 && <ClassTable comparison={comparison} />}
      </Stack>
    </StateContext>
  );
}
