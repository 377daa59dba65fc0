import createFetchClient from "openapi-fetch";
import createHooks from "openapi-react-query";
import { text } from "@/text";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** A refusal, with the server's own sentence. Status 0 means that the server could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const LOGGED_OUT = "flawline:logged-out";

/** Typed calls. Any answer but a success throws an ApiError. */
export const client = createFetchClient<paths>();

client.use({
  onRequest({ request }) {
    request.headers.set("X-CSRFToken", /(?:^|; )flawline_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "");
  },
  async onResponse({ response }) {
    if (response.ok) return;
    if (response.status === 401) dispatchEvent(new Event(LOGGED_OUT));
    const body = await response.json().catch(() => ({}));
    throw new ApiError(response.status, body.detail ?? text.app.serverSaid(response.status));
  },
  onError: ({ error, request }) => (request.signal.aborted ? (error as Error) : new ApiError(0, text.app.unreachable)),
});

/** `api.useQuery`, `api.useSuspenseQuery`, `api.useMutation` and `api.queryOptions`, by method and path. */
export const api = createHooks(client);

/** The options of a call whose path has an `{id}`. */
export const at = (id: number) => ({ params: { path: { id } } });

/** The data of a `client` call. */
export const dataOf = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** The cursor in a page's `next` or `previous` link. */
export const cursorOf = (link?: string | null) => (link && new URL(link).searchParams.get("cursor")) || undefined;
