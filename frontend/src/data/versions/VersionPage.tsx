import { Group, Paper, SegmentedControl, Select, Table } from "@mantine/core";
import { IconFilterOff } from "@tabler/icons-react";
import { linkOptions } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, at } from "@/api/client";
import { ClassName } from "@/components/ClassName";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { count, moment } from "@/text/format";
import { ClassSelect } from "../ClassSelect";
import { optionsOf } from "../FilterBar";
import { oneOf, SPLITS } from "../filters";
import { Listing } from "../grid/Listing";
import { versionRoute } from "../routes";
import { total } from "../total";
import { useColours } from "../useColours";
import { ItemView } from "./ItemView";
import { VersionActions, VersionBadges, type Version } from "./VersionActions";

const words = text.data.versions;
const to = "/projects/$projectId/versions/$versionId";

export default function VersionPage() {
  const params = versionRoute.useParams();
  const search = versionRoute.useSearch();
  const navigate = versionRoute.useNavigate();
  const set = (change: typeof search) => void navigate({ search: { ...search, ...change }, replace: true });
  const id = params.versionId;
  const version = api.useSuspenseQuery("get", "/api/versions/{id}/", at(id)).data;
  const query = { split: search.split, class: search.class };
  const found = api.useQuery("get", "/api/versions/{id}/item-ids/", { params: { path: { id }, query } });
  const colourOf = useColours(version.classes);
  const hint = (
    <Group gap="xs">
      {[version.note, words.by(moment(version.created), version.creator)].filter(Boolean).join(" · ")}
      <VersionBadges version={version} />
    </Group>
  );
  return (
    <div className={search.tab ? undefined : "grid-page"}>
      <Page title={words.name(version.number)} hint={hint} actions={<VersionActions version={version} />} width="full">
        <Group gap="xs">
          <SegmentedControl
            data={optionsOf(words.tabs)}
            value={search.tab ?? "images"}
            onChange={(tab) => set({ tab: tab === "counts" ? tab : undefined })}
          />
          {!search.tab && (
            <>
              <ClassSelect
                {...{ classes: version.classes, w: 180, clearable: true, value: search.class ?? null }}
                onChange={(name) => set({ class: name ?? undefined })}
              />
              <Select
                {...{ data: optionsOf(text.app.splits), w: 135, clearable: true, value: search.split ?? null }}
                placeholder={text.data.filters.split}
                aria-label={text.data.filters.split}
                onChange={(split) => set({ split: oneOf(SPLITS)(split) })}
              />
            </>
          )}
        </Group>
        {search.tab ? (
          <Counts version={version} />
        ) : (
          <Listing
            found={found}
            list={JSON.stringify(["version", id, query])}
            source={{ path: "/api/versions/{id}/item-cards/", id }}
            colourOf={colourOf}
            linkOf={(card) => linkOptions({ to, params, search: { ...query, item: card.id }, replace: true })}
            counted={text.data.images.count}
            empty={<EmptyState icon={IconFilterOff} {...words.empty} />}
          />
        )}
        {search.item && (
          <ItemView id={search.item} ids={found.data?.ids ?? []} colourOf={colourOf} onShow={(item) => set({ item })} />
        )}
      </Page>
    </div>
  );
}

function Counts({ version }: { version: Version }) {
  const params = versionRoute.useParams();
  const row = (key: string | number, title: ReactNode, images: Version["images"], filter?: { class?: string }) => (
    <Table.Tr key={key}>
      <Table.Td>{title}</Table.Td>
      {[...SPLITS, undefined].map((split) => {
        const shown = count(split ? images[split] : total(images));
        return (
          <Table.Td key={split ?? "all"} ta="right">
            {filter ? (
              <TextLink to={to} params={params} search={{ ...filter, split }}>
                {shown}
              </TextLink>
            ) : (
              shown
            )}
          </Table.Td>
        );
      })}
    </Table.Tr>
  );
  return (
    <Paper withBorder maw={760}>
      <Table horizontalSpacing="md" layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{words.imagesWith}</Table.Th>
            {[...Object.values(text.app.splits), words.total].map((title) => (
              <Table.Th key={title} ta="right" w="14%">
                {title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {version.classes.map((each) => row(each.id, <ClassName {...each} />, each.images, { class: each.name }))}
          {row("good", text.data.statistics.goodParts, version.good)}
          {row("all", <b>{words.allImages}</b>, version.images, {})}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}
