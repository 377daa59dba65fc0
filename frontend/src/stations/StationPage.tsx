import { Alert, Badge, Button, Group, Tabs } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { IconDownload } from "@tabler/icons-react";
import { useBlocker } from "@tanstack/react-router";
import { Suspense, useState } from "react";
import { api, at } from "@/api/client";
import { useProject, useUser } from "@/app/session";
import { ButtonLink, TextLink } from "@/components/links";
import { Page } from "@/components/Page";
import { Waiting } from "@/components/Status";
import { text } from "@/text";
import { moment } from "@/text/format";
import { useStationFile, type Definition, type Station } from "./definition";
import { History } from "./History";
import { LineForm } from "./LineForm";
import { stationRoute, type Tab } from "./routes";
import { SaveDialog, type Edit } from "./SaveDialog";
import { Scorings } from "./Scorings";
import { Tokens } from "./Tokens";
import { TomlButton } from "./TomlButton";
import { Views } from "./Views";

const words = text.stations;

export default function StationPage() {
  const { stationId } = stationRoute.useParams();
  const { revision } = stationRoute.useSearch();
  const { data: station } = api.useSuspenseQuery("get", "/api/stations/{id}/", at(stationId));
  return <Editor key={`${stationId} ${revision}`} station={station} />;
}

function Editor({ station }: { station: Station }) {
  const search = stationRoute.useSearch();
  const navigate = stationRoute.useNavigate();
  const { can, params } = useProject();
  const editable = can("manage_stations");
  const { admin } = useUser();
  const latest = station.revision;
  const path = { id: station.id, number: search.revision ?? latest.number };
  const older = api.useQuery(
    "get",
    "/api/stations/{id}/revisions/{number}/",
    { params: { path } },
    { enabled: path.number !== latest.number, throwOnError: true },
  );
  const shown = path.number === latest.number ? latest : older.data;
  const [edit, setEdit] = useState<Edit>();
  const [saving, saveDialog] = useDisclosure();
  // An edit keeps the revision that it began from, whatever is loaded later, so that the server can see a conflict.
  const change = (definition: Definition) => setEdit((old) => ({ base: old?.base ?? latest.number, definition }));
  const file = useStationFile(({ definition, notes }) => {
    change({ ...definition, name: station.name } as Definition);
    notes.forEach((message) => notifications.show({ message, autoClose: 10_000 }));
  });
  const revisionOf = (place: { search: object }) => (place.search as typeof search).revision;
  useBlocker({
    disabled: !edit || !editable,
    shouldBlockFn: ({ current, next }) =>
      (current.pathname !== next.pathname || revisionOf(current) !== revisionOf(next)) && !confirm(words.leave),
  });
  if (!shown) return <Waiting />;

  const definition = edit?.definition ?? ({ ...shown.definition, name: station.name } as Definition);
  const tabs = (Object.keys(words.tabs) as Tab[]).filter(
    (tab) => (tab !== "line" || admin) && (tab !== "tokens" || editable),
  );
  const tab = tabs.find((one) => one === search.tab) ?? "views";
  const actions = (
    <>
      {edit && (
        <Button variant="subtle" color="gray" onClick={() => setEdit(undefined)}>
          {words.discard}
        </Button>
      )}
      <ButtonLink
        to="/projects/$projectId/watch/$stationId/live"
        params={{ ...params, stationId: station.id }}
        variant="default"
      >
        {words.watch}
      </ButtonLink>
      {editable && tab === "views" && <TomlButton onPick={file.mutate}>{words.file.load}</TomlButton>}
      {!edit && (
        <Button
          component="a"
          href={`/api/stations/${station.id}/revisions/${shown.number}/file/`}
          variant="default"
          leftSection={<IconDownload size={16} />}
        >
          {words.file.save}
        </Button>
      )}
      {editable && (tab === "views" || edit) && (
        <Button disabled={!edit && shown === latest} onClick={saveDialog.open}>
          {edit || shown === latest ? text.app.save : words.save.restore}
        </Button>
      )}
    </>
  );
  const hint = (
    <Group gap="xs" mih={20}>
      {words.revision(shown.number)} · {words.savedBy(shown.author, moment(shown.created))}
      {edit && <Badge color="orange">{words.unsaved}</Badge>}
    </Group>
  );
  return (
    <Page title={station.name} hint={hint} actions={actions}>
      {shown !== latest && (
        <Alert color="orange" py="xs">
          {words.old(shown.number, latest.number)}{" "}
          <TextLink from={stationRoute.fullPath} to="." search={{ ...search, revision: undefined }}>
            {words.toLatest}
          </TextLink>
        </Alert>
      )}
      <Tabs value={tab} onChange={(next) => navigate({ search: { ...search, tab: next as Tab } })}>
        <Tabs.List>
          {tabs.map((one) => (
            <Tabs.Tab key={one} value={one}>
              {words.tabs[one]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </Tabs>
      <Suspense fallback={<Waiting />}>
        {tab === "views" && <Views definition={definition} onChange={change} editable={editable} />}
        {tab === "score" && <Scorings station={station} />}
        {tab === "history" && <History station={station} />}
        {tab === "line" && <LineForm station={station} />}
        {tab === "tokens" && <Tokens station={station} />}
      </Suspense>
      {saving && (
        <SaveDialog
          station={station}
          edit={edit ?? { base: latest.number, definition }}
          onClose={saveDialog.close}
          onSaved={() => {
            setEdit(undefined);
            void navigate({ search: { ...search, revision: undefined }, replace: true, ignoreBlocker: true });
          }}
        />
      )}
    </Page>
  );
}
