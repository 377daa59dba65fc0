import { useMemo } from "react";
import { coloursOf } from "@/components/Overlay";

/** Stays the same between renders, so that outlines are not drawn again. */
export const useColours = (classes: Parameters<typeof coloursOf>[0]) => useMemo(() => coloursOf(classes), [classes]);
