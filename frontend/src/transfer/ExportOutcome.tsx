import { Button, Group, List, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { text } from "@/text";

/** A finished export: what it holds, what its format changed, and its zip. */
export function ExportOutcome({ jobId }: { jobId: number }) {
  const words = text.transfer.export;
  const { data } = api.useQuery("get", "/api/exports/{id}/", at(jobId));
  const mayExport = useProject().can("export");
  if (!data) return null;
  return (
    <Group justify="space-between" align="flex-start" wrap="nowrap">
      <div>
        <Text size="sm">{words.holds(data.report.images, data.report.shapes)}</Text>
        <List size="sm" c="dimmed">
          {data.notes.map((note) => (
            <List.Item key={note}>{note}</List.Item>
          ))}
        </List>
      </div>
      {mayExport && data.downloadable && (
        <Button
          component="a"
          href={`/api/exports/${jobId}/file/`}
          download
          leftSection={<IconDownload size={16} />}
          flex="none"
        >
          {words.download}
        </Button>
      )}
    </Group>
  );
}
