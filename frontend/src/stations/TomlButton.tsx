import { Button, FileButton, type ButtonProps } from "@mantine/core";
import { useRef } from "react";

/** Picks a TOML file, even the same one again. */
export function TomlButton({ onPick, ...button }: ButtonProps & { onPick: (file: File) => void }) {
  const reset = useRef<() => void>(null);
  function pick(file: File | null) {
    if (file) onPick(file);
    reset.current?.();
  }
  return (
    <FileButton accept=".toml" resetRef={reset} onChange={pick}>
      {(props) => <Button variant="default" {...button} {...props} />}
    </FileButton>
  );
}
