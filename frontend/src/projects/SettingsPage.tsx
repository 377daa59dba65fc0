import { Button, Group, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { api, at } from "@/api/client";
import { useProject } from "@/app/session";
import { Page, Panel } from "@/components/Page";
import { text } from "@/text";
import { ProjectForm } from "./ProjectForm";

export default function SettingsPage() {
  const words = text.projects.deletion;
  const project = useProject();
  const [name, setName] = useInputState("");
  const update = api.useMutation("put", "/api/projects/{id}/", {
    meta: { ownError: true },
    onSuccess: () => notifications.show({ message: text.app.saved }),
  });
  const remove = api.useMutation("delete", "/api/projects/{id}/", {
    meta: { quiet: true },
    onSuccess: () => location.assign("/"),
  });
  return (
    <Page title={text.projects.settings} width="narrow">
      <Panel>
        <ProjectForm
          details={project}
          action={text.app.save}
          error={update.error}
          onSubmit={(body) => update.mutate({ ...at(project.id), body })}
        />
      </Panel>
      <Panel title={words.title} hint={words.hint}>
        <Group align="flex-end">
          <TextInput label={words.confirm} value={name} onChange={setName} flex={1} />
          <Button
            color="red"
            disabled={name !== project.name}
            loading={remove.isPending}
            onClick={() => remove.mutate({ params: { path: { id: project.id }, query: { name } } })}
          >
            {words.action}
          </Button>
        </Group>
      </Panel>
    </Page>
  );
}
