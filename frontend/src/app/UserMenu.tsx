import {
  ActionIcon,
  Group,
  Menu,
  NavLink,
  Tooltip,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { IconApi, IconKey, IconLogout, IconMoon, IconSun, IconUser } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { api } from "@/api/client";
import { text } from "@/text";
import { useUser } from "./session";

export function UserMenu() {
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const logOut = api.useMutation("delete", "/api/session/", {
    meta: { quiet: true },
    onSuccess: () => location.assign("/"),
  });
  const schemeLabel = dark ? text.app.light : text.app.dark;
  return (
    <Group p="xs" gap={4} wrap="nowrap">
      <Menu position="top-start" width={208}>
        <Menu.Target>
          <NavLink
            component="button"
            className="nav-link"
            noWrap
            label={useUser().name}
            leftSection={<IconUser size={17} stroke={1.6} />}
          />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item component={Link} to="/account" leftSection={<IconKey size={16} />}>
            {text.account.title}
          </Menu.Item>
          <Menu.Item component="a" href="/api/docs/" target="_blank" leftSection={<IconApi size={16} />}>
            {text.app.apiReference}
          </Menu.Item>
          <Menu.Item onClick={() => logOut.mutate({})} leftSection={<IconLogout size={16} />}>
            {text.app.logOut}
          </Menu.Item>
          {text.app.translation && <Menu.Label>{text.app.translation}</Menu.Label>}
        </Menu.Dropdown>
      </Menu>
      <Tooltip label={schemeLabel}>
        <ActionIcon variant="subtle" color="gray" size="lg" onClick={toggleColorScheme} aria-label={schemeLabel}>
          {dark ? <IconSun size={17} /> : <IconMoon size={17} />}
        </ActionIcon>
      </Tooltip>
    </Group>
  );
}
