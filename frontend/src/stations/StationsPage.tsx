import { Alert, Button, Paper, Radio, Stack, Table, Text, TextInput } from "@mantine/core";
import { IconBuildingFactory2, IconPlus } from "@tabler/icons-react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { TextLink } from "@/components/links";
import { Page } from "@/components/Page";
import { Dialog } from "@/data/Dialog";
import { text } from "@/text";
import { moment } from "@/text/format";
import { useStationFile, useStations, useStationTables } from "./definition";
import { stationsRoute } from "./routes";
import { TomlButton } from "./TomlButton";

const words = text.stations;

export default function StationsPage() {
  const { can, params } = useProject();
  const { template } = stationsRoute.useSearch();
  const navigate = stationsRoute.useNavigate();
  const stations = useStations();
  const { templates } = useStationTables();
  const choose = (template?: string) => navigate({ search: { template }, replace: true });
  const create = can("manage_stations") && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => choose(templates[0]?.name)}>
      {words.create.action}
    </Button>
  );
  return (
    <Page title={words.title} hint={words.hint} actions={stations.length > 0 && create}>
      {stations.length === 0 ? (
        <EmptyState icon={IconBuildingFactory2} {...words.none}>
          {create}
        </EmptyState>
      ) : (
        <Paper withBorder px="xs">
          <Table>
            <Table.Thead>
              <Table.Tr>
                {words.columns.map((title) => (
                  <Table.Th key={title}>{title}</Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {stations.map(({ id, name, revision }) => (
                <Table.Tr key={id} h={48}>
                  <Table.Td fw={600}>
                    <TextLink to="/projects/$projectId/stations/$stationId" params={{ ...params, stationId: id }}>
                      {name}
                    </TextLink>
                  </Table.Td>
                  <Table.Td>{revision.definition.views.map((view) => view.name).join(", ")}</Table.Td>
                  <Table.Td>
                    {revision.number}
                    <Text span inherit c="dimmed" ml="xs">
                      {words.savedBy(revision.author, moment(revision.created))}
                    </Text>
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Paper>
      )}
      {template && create && <NewStation template={template} onChoose={choose} />}
    </Page>
  );
}

function NewStation({ template, onChoose }: { template: string; onChoose: (template?: string) => void }) {
  const { id, params } = useProject();
  const navigate = stationsRoute.useNavigate();
  const { templates } = useStationTables();
  const file = useStationFile();
  const create = api.useMutation("post", "/api/projects/{id}/stations/", {
    meta: { ownError: true },
    onSuccess: (station) =>
      navigate({
        to: "/projects/$projectId/stations/$stationId",
        params: { ...params, stationId: station.id },
        replace: true,
      }),
  });
  const start = file.data ? { definition: file.data.definition } : { template };
  const suggested = file.data && (file.data.definition.name || file.variables?.name.replace(/\.toml$/i, ""));
  return (
    <Dialog
      title={words.create.title}
      action={words.create.submit}
      request={create}
      onClose={() => onChoose(undefined)}
      onSubmit={(field) =>
        create.mutate({
          ...at(id),
          body: { name: field("name") || suggested, ...start } as Schemas["NewStationRequest"],
        })
      }
    >
      <TextInput name="name" label={words.create.name} placeholder={suggested} required={!suggested} data-autofocus />
      {file.data ? (
        <Alert py="xs">{[words.create.fromFile(file.variables?.name ?? ""), ...file.data.notes].join(" ")}</Alert>
      ) : (
        <Radio.Group label={words.create.template} value={template} onChange={onChoose}>
          <Stack gap="sm" mt="xs">
            {templates.map(({ name, title, description }) => (
              <Radio key={name} value={name} label={title} description={description} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      <TomlButton onPick={file.mutate} loading={file.isPending}>
        {words.create.orFile}
      </TomlButton>
    </Dialog>
  );
}
