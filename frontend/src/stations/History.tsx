import { Badge, Button, Paper, Table, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { api, at, cursorOf } from "@/api/client";
import { useProject } from "@/app/session";
import { TextLink } from "@/components/links";
import { Refusal } from "@/components/Status";
import { Dialog } from "@/data/Dialog";
import { text } from "@/text";
import { moment } from "@/text/format";
import type { Station } from "./definition";
import { stationRoute } from "./routes";

const words = text.stations;

export function History({ station }: { station: Station }) {
  const { can } = useProject();
  const list = api.useInfiniteQuery("get", "/api/stations/{id}/revisions/", at(station.id), {
    initialPageParam: "",
    getNextPageParam: (page) => cursorOf(page.next),
  });
  const revisions = list.data?.pages.flatMap((page) => page.results);
  return (
    <>
      <Refusal error={list.error} />
      <Paper withBorder px="xs">
        <Table>
          <Table.Thead>
            <Table.Tr>
              {words.history.columns.map((title) => (
                <Table.Th key={title}>{title}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {revisions?.map(({ number, author, created, note }, place) => (
              <Table.Tr key={number} h={44}>
                <Table.Td>
                  <TextLink from={stationRoute.fullPath} to="." search={{ revision: place ? number : undefined }}>
                    {words.revision(number)}
                  </TextLink>
                  {!place && <Badge ml="xs">{words.history.latest}</Badge>}
                </Table.Td>
                <Table.Td>{words.savedBy(author, moment(created))}</Table.Td>
                <Table.Td style={{ overflowWrap: "anywhere" }}>{note}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Paper>
      {list.hasNextPage && (
        <Button variant="default" onClick={() => list.fetchNextPage()}>
          {text.app.showMore}
        </Button>
      )}
      {can("manage_stations") && <Deletion station={station} />}
    </>
  );
}

function Deletion({ station }: { station: Station }) {
  const { params } = useProject();
  const navigate = stationRoute.useNavigate();
  const [asking, question] = useDisclosure();
  const remove = api.useMutation("delete", "/api/stations/{id}/", {
    meta: { quiet: true, ownError: true },
    onSuccess: () => navigate({ to: "/projects/$projectId/stations", params, replace: true, ignoreBlocker: true }),
  });
  return (
    <div>
      <Button variant="default" c="red" onClick={question.open}>
        {words.remove.open}
      </Button>
      {asking && (
        <Dialog
          {...words.remove}
          danger
          request={remove}
          onClose={question.close}
          onSubmit={(field) => remove.mutate({ params: { path: { id: station.id }, query: { name: field("name") } } })}
        >
          <TextInput name="name" label={words.create.name} required data-autofocus autoComplete="off" />
        </Dialog>
      )}
    </div>
  );
}
