import { Button, Loader, Menu, ScrollArea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconChevronDown, IconFilterOff, IconPhoto, IconZoomScan } from "@tabler/icons-react";
import { useClasses, useProject } from "@/app/session";
import { ClassName } from "@/components/ClassName";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { Dialog } from "./Dialog";
import { FilterBar, isFiltered } from "./FilterBar";
import { Listing } from "./grid/Listing";
import { ACTION } from "./ImageActions";
import type { Bulk } from "./useBulk";
import { useFiltered } from "./useFiltered";

export default function DefectsPage() {
  const words = text.data.defects;
  const { can, params } = useProject();
  const { filters, setFilters, selection, bulk, listing } = useFiltered("defect");
  const bare = listing.found.data?.ids.length === 0 && !isFiltered(filters);
  const whole = (
    <ButtonLink
      to="/projects/$projectId/images"
      params={params}
      search={filters}
      variant="default"
      leftSection={<IconPhoto size={16} />}
    >
      {words.asImages}
    </ButtonLink>
  );
  return (
    <div className="grid-page">
      <Page title={words.title} hint={can("review") && words.hint} actions={whole} width="full">
        {!bare && <FilterBar filters={filters} onChange={setFilters} />}
        <Listing
          {...listing}
          selection={can("review") ? selection : undefined}
          counted={words.count}
          empty={
            <EmptyState
              icon={bare ? IconZoomScan : IconFilterOff}
              {...(bare ? words.none : text.data.filter.noMatch)}
            />
          }
        >
          <DefectActions ids={selection.chosen} bulk={bulk} />
        </Listing>
      </Page>
    </div>
  );
}

function DefectActions({ ids, bulk }: { ids: number[]; bulk: Bulk }) {
  const { reclassify, erase } = text.data.bulk;
  const [asking, question] = useDisclosure();
  function change(class_id: number | null) {
    question.close();
    bulk.mutate({ name: "defects", body: { ids, class_id }, words: class_id ? reclassify : erase });
  }
  return (
    <>
      <Menu position="bottom-start" shadow="md">
        <Menu.Target>
          <Button {...ACTION} disabled={bulk.isPending} rightSection={<IconChevronDown size={14} />}>
            {reclassify.action}
          </Button>
        </Menu.Target>
        <Menu.Dropdown maw={360}>
          <ScrollArea.Autosize mah={400}>
            {useClasses().map((row) => (
              <Menu.Item key={row.id} onClick={() => change(row.id)}>
                <ClassName {...row} />
              </Menu.Item>
            ))}
          </ScrollArea.Autosize>
        </Menu.Dropdown>
      </Menu>
      <Button {...ACTION} c="red" disabled={bulk.isPending} onClick={question.open}>
        {erase.action}
      </Button>
      {bulk.isPending && <Loader size="xs" aria-label={text.app.loading} />}
      {asking && (
        <Dialog
          {...erase}
          title={erase.title(ids.length)}
          danger
          onSubmit={() => change(null)}
          onClose={question.close}
        />
      )}
    </>
  );
}
