import { IconFilterOff, IconTrash, IconZoomScan } from "@tabler/icons-react";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { ExportButton } from "@/transfer/ExportButton";
import { FilterBar, isFiltered } from "./FilterBar";
import { Listing } from "./grid/Listing";
import { ImageActions } from "./ImageActions";
import { NoImages } from "./NoImages";
import { useFiltered } from "./useFiltered";

export default function ImagesPage() {
  const words = text.data;
  const { can, params } = useProject();
  const { filters, setFilters, selection, bulk, listing } = useFiltered("image");
  const total = listing.found.data?.ids.length;
  const bare = total === 0 && !isFiltered(filters);
  const images = { to: "/projects/$projectId/images", params, variant: "default" } as const;
  const actions = filters.bin ? (
    <ButtonLink {...images}>{words.bin.leave}</ButtonLink>
  ) : (
    <>
      {!bare && (
        <ButtonLink
          {...images}
          to="/projects/$projectId/defects"
          search={filters}
          leftSection={<IconZoomScan size={16} />}
        >
          {words.images.asCrops}
        </ButtonLink>
      )}
      {!bare && <ExportButton filters={filters} />}
      {can("manage_data") && (
        <ButtonLink {...images} search={{ bin: true }} leftSection={<IconTrash size={16} />}>
          {words.bin.title}
        </ButtonLink>
      )}
    </>
  );
  const nothingAtAll = filters.bin ? <EmptyState icon={IconTrash} {...words.bin.none} /> : <NoImages />;
  return (
    <div className="grid-page">
      <Page
        title={filters.bin ? words.bin.title : words.images.title}
        hint={filters.bin && words.bin.hint}
        actions={actions}
        width="full"
      >
        {!bare && <FilterBar filters={filters} onChange={setFilters} />}
        <Listing
          {...listing}
          selection={can("review") || can("export") ? selection : undefined}
          counted={words.images.count}
          empty={bare ? nothingAtAll : <EmptyState icon={IconFilterOff} {...words.filter.noMatch} />}
        >
          <ImageActions
            ids={selection.chosen}
            filters={filters}
            all={selection.chosen.length === total && !!listing.found.data?.complete}
            bulk={bulk}
          />
        </Listing>
      </Page>
    </div>
  );
}
