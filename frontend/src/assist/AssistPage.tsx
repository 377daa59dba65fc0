import { SimpleGrid } from "@mantine/core";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { Findings } from "./Findings";
import { LabelCheck } from "./LabelCheck";
import { QueueOrder } from "./QueueOrder";
import { BoxesToMasks, Suggestions } from "./Suggestions";

export default function AssistPage() {
  return (
    <Page title={text.assist.title} hint={text.assist.hint}>
      <SimpleGrid cols={{ base: 1, lg: 2 }} spacing="lg">
        <QueueOrder />
        <Suggestions />
        <BoxesToMasks />
        <LabelCheck />
      </SimpleGrid>
      <Findings />
    </Page>
  );
}
