/** Mantine's controls as links whose `to`, `params` and `search` are type-checked. */
import { Anchor, Button, type AnchorProps, type ButtonProps } from "@mantine/core";
import { createLink } from "@tanstack/react-router";

export const ButtonLink = createLink((props: ButtonProps) => <Button component="a" {...props} />);

export const TextLink = createLink((props: AnchorProps) => <Anchor inherit {...props} />);
