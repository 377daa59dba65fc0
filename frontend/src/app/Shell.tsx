import { AppShell, Burger, Group, ScrollArea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconLock } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, Outlet, useMatches, useParams, type StaticDataRouteOption } from "@tanstack/react-router";
import { EmptyState } from "@/components/EmptyState";
import { UnsentWork } from "@/editor/saving/UnsentWork";
import { text } from "@/text";
import { Logo } from "./Logo";
import { Navigation } from "./Navigation";
import { projectQuery, useUser } from "./session";
import { UserMenu } from "./UserMenu";

export function Shell() {
  return (
    <>
      <Frame />
      <UnsentWork />
    </>
  );
}

function Frame() {
  const [menuOpen, menu] = useDisclosure();
  const { admin } = useUser();
  const { projectId } = useParams({ strict: false });
  const project = useQuery({ ...projectQuery(projectId ?? 0), enabled: !!projectId, staleTime: 30_000 }).data;
  const page = useMatches().at(-1)?.staticData ?? {};
  const allowed = ({ needs }: StaticDataRouteOption) =>
    needs === "administer" ? admin : !needs || !project || project.may.includes(needs);

  if (page.fullScreen && allowed(page)) return <Outlet />;
  return (
    <AppShell navbar={{ width: 228, breakpoint: "sm", collapsed: { mobile: !menuOpen } }} padding="xl">
      <Burger
        opened={menuOpen}
        onClick={menu.toggle}
        hiddenFrom="sm"
        size="sm"
        pos="fixed"
        top={8}
        right={8}
        style={{ zIndex: 300 }}
        aria-label={text.app.menu}
      />
      <AppShell.Navbar>
        <Group p="md" pb="xs">
          <Link to="/" className="plain" aria-label={text.projects.title}>
            <Logo />
          </Link>
        </Group>
        <AppShell.Section grow component={ScrollArea} scrollbars="y" px="xs">
          <Navigation project={project} allowed={allowed} onNavigate={menu.close} />
        </AppShell.Section>
        <UserMenu />
      </AppShell.Navbar>
      <AppShell.Main>
        {allowed(page) ? <Outlet key={projectId} /> : <EmptyState icon={IconLock} {...text.app.notAllowed} />}
      </AppShell.Main>
    </AppShell>
  );
}
