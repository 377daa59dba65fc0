import { Badge, Button, Code, Group, SimpleGrid } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import { fieldsOf, useCatalogue } from "./catalogue";
import { Facts, shown } from "./Facts";
import { ModelLink } from "./links";
import { runRoute } from "./routes";

const words = text.runs.run;

/** What the run was given, what was chosen for it, and the ways to repeat it. */
export function RunRecord({ run }: { run: Schemas["RunDetail"] }) {
  const project = useProject();
  const navigate = runRoute.useNavigate();
  const clipboard = useClipboard();
  const recipe = useCatalogue().recipes.find(({ name }) => name === run.recipe);
  const again = api.useMutation("post", "/api/projects/{id}/runs/", {
    onSuccess: ({ id }) => navigate({ params: { runId: id } }),
  });
  const settings = Object.entries(fieldsOf(recipe)).map(([key, field]): [string, React.ReactNode] => {
    const value = run.chosen[key] ?? run.settings[key] ?? field.default;
    return [
      field.title ?? key,
      value != null && (
        <>
          {shown(value)}{" "}
          {run.chosen[key] != null && (
            <Badge size="sm" color="gray">
              {text.app.auto}
            </Badge>
          )}
        </>
      ),
    ];
  });
  const form = { recipe: run.recipe, settings: run.settings, name: run.name, from: run.start_from?.id };
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg" style={{ alignItems: "start" }}>
      <Panel title={words.settings} hint={words.settingsHint}>
        <Facts
          rows={[
            [text.runs.train.recipe, recipe?.title ?? run.recipe],
            [text.runs.train.data.label, text.runs.version(run.version)],
            [text.runs.train.from.label, run.start_from && <ModelLink {...run.start_from} />],
            ...settings,
          ]}
        />
      </Panel>
      <Panel title={words.repeat} hint={words.repeatHint}>
        <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere", userSelect: "all" }}>
          {run.command}
        </Code>
        <Group gap="xs">
          {project.can("train") && (
            <>
              <Button
                variant="default"
                loading={again.isPending}
                onClick={() => again.mutate({ ...at(project.id), body: run.repetition })}
              >
                {words.again}
              </Button>
              <ButtonLink
                variant="default"
                to="/projects/$projectId/train"
                params={project.params}
                search={{ ...form, version: run.version }}
              >
                {words.change}
              </ButtonLink>
            </>
          )}
          {/* Browsers lend their clipboard only to HTTPS and to this computer. */}
          {isSecureContext && (
            <Button variant="subtle" onClick={() => clipboard.copy(run.command)}>
              {clipboard.copied ? words.copied : words.copy}
            </Button>
          )}
        </Group>
      </Panel>
    </SimpleGrid>
  );
}
