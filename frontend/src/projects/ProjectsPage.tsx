import { Button, Card, Group, Modal, SimpleGrid, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconFolders, IconPlus } from "@tabler/icons-react";
import { Link, useNavigate } from "@tanstack/react-router";
import { api, type Schemas } from "@/api/client";
import { EmptyState } from "@/components/EmptyState";
import { thumbnailUrl } from "@/components/Overlay";
import { Page } from "@/components/Page";
import { text } from "@/text";
import { GeneratedBadge } from "./GeneratedBadge";
import { ProjectForm } from "./ProjectForm";
import { useProjects } from "./useProjects";

const STRIP = 4;

function ProjectCard({ project }: { project: Schemas["Project"] }) {
  const params = { path: { id: project.id }, query: { limit: STRIP } };
  const images = api.useQuery("get", "/api/projects/{id}/images/", { params }).data?.results;
  return (
    <Card
      withBorder
      className="hover-card"
      renderRoot={(props) => <Link to="/projects/$projectId" params={{ projectId: project.id }} {...props} />}
    >
      <Card.Section>
        <SimpleGrid cols={STRIP} spacing={1} h={88} bg="var(--mantine-color-default-hover)">
          {images?.map((image) => (
            <img
              key={image.id}
              src={thumbnailUrl(image)}
              alt=""
              width="100%"
              height={88}
              style={{ objectFit: "cover" }}
            />
          ))}
        </SimpleGrid>
      </Card.Section>
      <Group mt="sm" justify="space-between" wrap="nowrap">
        <Text fw={600} truncate>
          {project.name}
        </Text>
        {project.generated && <GeneratedBadge />}
      </Group>
      <Text size="sm" c="dimmed" lineClamp={2} mt={2}>
        {project.description}
      </Text>
    </Card>
  );
}

export default function ProjectsPage() {
  const words = text.projects;
  const projects = useProjects();
  const [opened, dialog] = useDisclosure();
  const navigate = useNavigate();
  const create = api.useMutation("post", "/api/projects/", {
    meta: { ownError: true },
    onSuccess: ({ id }) => navigate({ to: "/projects/$projectId/import", params: { projectId: id } }),
  });
  const button = (
    <Button leftSection={<IconPlus size={16} />} onClick={dialog.open}>
      {words.create}
    </Button>
  );
  return (
    <Page title={words.title} hint={words.hint} actions={projects.length > 0 && button}>
      {projects.length === 0 && (
        <EmptyState icon={IconFolders} {...words.none}>
          {button}
        </EmptyState>
      )}
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
        {projects.map((project) => (
          <ProjectCard key={project.id} project={project} />
        ))}
      </SimpleGrid>
      <Modal opened={opened} onClose={dialog.close} title={words.create}>
        <ProjectForm action={words.confirmCreate} error={create.error} onSubmit={(body) => create.mutate({ body })} />
      </Modal>
    </Page>
  );
}
