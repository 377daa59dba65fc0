import { Box, Button, Menu } from "@mantine/core";
import { IconSelector } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { Suspense } from "react";
import type { Schemas } from "@/api/client";
import { text } from "@/text";
import { GeneratedBadge } from "./GeneratedBadge";
import { useProjects } from "./useProjects";

function Choices() {
  return useProjects().map(({ id, name }) => (
    <Menu.Item
      key={id}
      renderRoot={(props) => <Link to="/projects/$projectId" params={{ projectId: id }} {...props} />}
    >
      {name}
    </Menu.Item>
  ));
}

export function ProjectSwitch({ project }: { project: Schemas["Project"] }) {
  return (
    <Box mb={6} maw={207}>
      <Menu width="target">
        <Menu.Target>
          <Button
            variant="default"
            fullWidth
            justify="space-between"
            px="sm"
            rightSection={<IconSelector size={15} />}
            title={text.projects.switch}
          >
            {project.name}
          </Button>
        </Menu.Target>
        <Menu.Dropdown mah="70vh" style={{ overflowY: "auto" }}>
          <Suspense>
            <Choices />
          </Suspense>
          <Menu.Divider />
          <Menu.Item component={Link} to="/">
            {text.projects.all}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {project.generated && <GeneratedBadge fullWidth mt={4} />}
    </Box>
  );
}
