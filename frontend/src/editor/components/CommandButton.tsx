import { ActionIcon, Button, Tooltip, type ButtonProps } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import { memo } from "react";
import { text } from "@/text";
import { COMMANDS, type CommandName } from "../commands";
import { PRESETS } from "../keys";
import { preferences } from "../preferences";
import { useStore } from "../useStore";
import { useEditorContext } from "./context";

type Props = {
  command: CommandName;
  /** Without one, the button shows the command's name. */
  icon?: Icon;
  active?: boolean;
  disabled?: boolean;
  tip?: "right" | "bottom" | "top";
  variant?: ButtonProps["variant"];
};

/** Runs a command, and shows its key. */
export const CommandButton = memo(({ command, icon: Icon, active, disabled, tip = "bottom", variant }: Props) => {
  const context = useEditorContext();
  const key = PRESETS[useStore(preferences, "preset")].bindings[command]?.[0];
  const name = text.editor.commands[command];
  const shared = { onClick: () => COMMANDS[command](context), disabled, "aria-pressed": active, "aria-label": name };
  if (!Icon) {
    return (
      <Button {...shared} size="xs" variant={variant} rightSection={<span style={{ opacity: 0.65 }}>{key}</span>}>
        {name}
      </Button>
    );
  }
  return (
    <Tooltip label={`${name} (${key})`} position={tip}>
      <ActionIcon
        {...shared}
        size={tip === "top" ? "sm" : 34}
        variant={active ? "filled" : "subtle"}
        color={active ? undefined : "gray"}
        bg={disabled ? "none" : undefined}
      >
        <Icon size={tip === "top" ? 15 : 19} stroke={1.6} />
      </ActionIcon>
    </Tooltip>
  );
});
