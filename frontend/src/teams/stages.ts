/** The stages of an image, from finished to untouched. */
export const STAGE_COLOURS = {
  approved: "teal",
  submitted: "blue",
  returned: "orange",
  labelled: "gray.6",
  unlabelled: "var(--mantine-color-default-border)",
} as const;
