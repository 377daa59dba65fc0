import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { ButtonLink } from "@/components/links";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { ImportOutcome } from "./ImportOutcome";
import { Preview } from "./Preview";
import { importRoute } from "./routes";
import { SourcePicker } from "./SourcePicker";

export default function ImportPage() {
  const project = useProject();
  const { source, preview, job } = importRoute.useSearch();
  const navigate = importRoute.useNavigate();
  const startPreview = api.useMutation("post", "/api/projects/{id}/import-previews/", {
    onSuccess: ({ id }, { body }) =>
      navigate({ search: { source: body, preview: id }, replace: !!preview, resetScroll: false }),
  });
  const startImport = api.useMutation("post", "/api/projects/{id}/imports/", {
    onSuccess: ({ id }) => navigate({ search: { job: id }, replace: true }),
  });
  const look = (body: Schemas["NewImportRequest"]) => startPreview.mutate({ ...at(project.id), body });

  const again = (job || preview) && (
    <ButtonLink to="/projects/$projectId/import" params={project.params} search={{}} variant="default">
      {text.transfer.otherFiles}
    </ButtonLink>
  );
  return (
    <Page title={text.transfer.title} hint={text.transfer.hint} actions={again}>
      {job ? (
        <ImportOutcome jobId={job} />
      ) : source && preview ? (
        <Preview
          jobId={preview}
          options={source.options ?? {}}
          onOptions={(options) => look({ ...source, options })}
          onImport={(options) => startImport.mutate({ ...at(project.id), body: { ...source, options } })}
          busy={startPreview.isPending || startImport.isPending}
        />
      ) : (
        <SourcePicker onChosen={look} />
      )}
    </Page>
  );
}
