import { ActionIcon, Anchor, Group, Paper, Stack, Text } from "@mantine/core";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import type { Point } from "@/shapes/types";
import { changesReview, findingPins } from "@/teams/workflow";
import { text } from "@/text";
import { Reason } from "./Reason";

const words = text.assist.findings;

type Props = { findings: readonly Schemas["LabelFinding"][]; firstPin: number; showPlace: (place: Point) => void };

/** The label check's findings on the image in the editor. */
export function ImageFindings({ findings, firstPin, showPlace }: Props) {
  const { can } = useProject();
  const reject = api.useMutation("put", "/api/findings/{id}/rejection/", changesReview);
  const pins = findingPins(findings);
  if (!findings.length) return null;
  return (
    <Stack gap={6} mah="40vh" style={{ overflowY: "auto" }} role="list" aria-label={words.title}>
      {findings.map((finding) => {
        const index = pins.findIndex(({ id }) => id === finding.id);
        const area = pins[index]?.area;
        return (
          <Paper key={finding.id} withBorder p={8} opacity={finding.stale ? 0.7 : 1} role="listitem">
            <Group gap={8} wrap="nowrap" align="flex-start" mb={4}>
              {area && (
                <ActionIcon
                  {...{ size: 22, radius: "xl", color: "orange", fz: "xs" }}
                  aria-label={words.showPin(firstPin + index)}
                  onClick={() => showPlace([(area[0] + area[2]) / 2, (area[1] + area[3]) / 2])}
                >
                  {firstPin + index}
                </ActionIcon>
              )}
              <Reason finding={finding} />
            </Group>
            {finding.stale && (
              <Text size="xs" c="dimmed">
                {words.stale}
              </Text>
            )}
            {can("review") && (
              <Anchor
                component="button"
                size="xs"
                onClick={() => reject.mutate({ ...at(finding.id), body: { rejected: true } })}
              >
                {words.reject}
              </Anchor>
            )}
          </Paper>
        );
      })}
    </Stack>
  );
}
