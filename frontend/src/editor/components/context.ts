import { createContext, use } from "react";
import type { Context } from "../commands";
import type { Editor } from "../Editor";
import { useStore } from "../useStore";

export const EditorContext = createContext<Context | null>(null);

export const useEditorContext = () => use(EditorContext) as Context;

export const useEditorState = <K extends keyof Editor["state"]>(field: K) => useStore(useEditorContext().editor, field);
