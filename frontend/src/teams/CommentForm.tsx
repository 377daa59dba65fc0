import { Button, Group, Stack, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconMapPin } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { Form } from "@/components/Form";
import type { Point } from "@/shapes/types";
import { text } from "@/text";
import { newPin } from "./workflow";

type Props = {
  label: string;
  action: string;
  busy: boolean;
  /** The form may be sent without text. */
  optional?: boolean;
  /** Offers to pin the comment. */
  pickPlace?: () => Promise<Point | null>;
  onSubmit: (comment: { text: string; at?: number[] }) => void;
  onCancel: () => void;
};

export function CommentForm({ label, action, busy, optional, pickPlace, onSubmit, onCancel }: Props) {
  const words = text.teams.review;
  const input = useRef<HTMLTextAreaElement>(null);
  const [written, write] = useInputState("");
  const [place, setPlace] = useState<Point | null>(null);
  const [picking, setPicking] = useState(false);
  const ready = !busy && (written.trim() !== "" || (optional && !place));

  useEffect(() => {
    if (!place) return;
    newPin.set({ at: place });
    return () => newPin.set({ at: null });
  }, [place]);

  async function pick() {
    setPicking(true);
    setPlace((await pickPlace?.()) ?? null);
    setPicking(false);
    // After the click that picked the place has moved the focus.
    setTimeout(() => input.current?.focus());
  }

  return (
    <Form onSubmit={() => ready && onSubmit({ text: written, at: place ? [...place] : undefined })}>
      <Stack gap={6}>
        <Textarea
          ref={input}
          aria-label={label}
          placeholder={label}
          size="xs"
          rows={3}
          maxLength={2000}
          autoFocus
          value={written}
          onChange={write}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing) return;
            if (event.key === "Escape") onCancel();
            if (event.key !== "Enter" || event.shiftKey) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        {pickPlace && (
          <Button
            size="xs"
            variant={place || picking ? "light" : "default"}
            leftSection={<IconMapPin size={14} />}
            onClick={(event) => {
              event.currentTarget.blur(); // the editor's keys move the pointer and pick
              void pick();
            }}
          >
            {picking ? words.picking : place ? words.pinned(...place) : words.pin}
          </Button>
        )}
        <Group gap={6} grow>
          <Button size="xs" variant="default" onClick={onCancel}>
            {text.app.cancel}
          </Button>
          <Button size="xs" type="submit" disabled={!ready}>
            {action}
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}
