import { Badge, Group, Text } from "@mantine/core";
import { useUser } from "@/app/session";
import { text } from "@/text";

export function AccountName({ name, admin, active }: { name: string; admin: boolean; active: boolean }) {
  const badges = [
    name === useUser().name && text.teams.members.you,
    admin && text.teams.accounts.administrator,
    !active && text.teams.accounts.deactivated,
  ];
  return (
    <Group gap="xs">
      <Text inherit c={active ? undefined : "dimmed"} style={{ overflowWrap: "anywhere" }}>
        {name}
      </Text>
      {badges.filter(Boolean).map((badge) => (
        <Badge key={String(badge)} size="sm" variant="light" color="gray" tt="none">
          {badge}
        </Badge>
      ))}
    </Group>
  );
}
