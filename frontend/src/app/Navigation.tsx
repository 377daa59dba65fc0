import { Box, NavLink, Text } from "@mantine/core";
import { Link, useRouter, type AnyRoute, type StaticDataRouteOption } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { RunningJobs } from "@/jobs/RunningJobs";
import { ProjectSwitch } from "@/projects/ProjectSwitch";
import { text } from "@/text";

type Props = {
  project?: Schemas["Project"];
  allowed: (page: StaticDataRouteOption) => boolean;
  onNavigate: () => void;
};

export function Navigation({ project, allowed, onNavigate }: Props) {
  const routes: AnyRoute[] = Object.values(useRouter().routesById);
  const entries = routes
    .flatMap(({ fullPath, options: { staticData: page } }) =>
      page?.menu && allowed(page) && fullPath.includes("$projectId") === !!project ? [{ ...page.menu, fullPath }] : [],
    )
    .sort((a, b) => a.order - b.order);

  return (
    <>
      {project && <ProjectSwitch project={project} />}
      {[[undefined, ""], ...Object.entries(text.app.sections)].map(([section, title]) => {
        const links = entries.filter((entry) => entry.section === section);
        if (!links.length) return null;
        return (
          <Box key={title} mt={title ? "sm" : 4}>
            <Text size="xs" c="dimmed" fw={600} px="sm" mb={2}>
              {title}
            </Text>
            {links.map(({ fullPath, label, icon: Icon }) => (
              <NavLink
                key={fullPath}
                className="nav-link"
                renderRoot={(props) => <Link to={fullPath} params={{ projectId: project?.id }} {...props} />}
                label={label}
                leftSection={<Icon size={17} stroke={1.6} />}
                rightSection={project && fullPath.endsWith("/jobs") && <RunningJobs projectId={project.id} />}
                onClick={onNavigate}
              />
            ))}
          </Box>
        );
      })}
    </>
  );
}
