import "@mantine/dropzone/styles.css";

import { Dropzone } from "@mantine/dropzone";
import type { ReactNode } from "react";

export const IMAGE_TYPES = "image/*,.tif,.tiff,.bmp";

/** Takes a file that is dropped on its children, which stay usable. The server says whether it is an image. */
export function ImageDrop({ onDrop, children }: { onDrop: (file: File) => void; children: ReactNode }) {
  return (
    <Dropzone
      onDrop={([file]) => file && onDrop(file)}
      activateOnClick={false}
      activateOnKeyboard={false}
      enablePointerEvents
      p="xs"
      style={{ userSelect: "text", cursor: "auto" }}
    >
      {children}
    </Dropzone>
  );
}
