import { ApiError, at, client, dataOf, LOGGED_OUT, messageOf, type Schemas } from "@/api/client";
import { queryClient } from "@/api/queries";
import { reloadReview } from "@/teams/workflow";
import { text } from "@/text";
import { NO_LABELS } from "./changes";
import { Failure, type Saved, type Server } from "./server";

/** A request that has heard nothing for this long is given up and made again. */
const PATIENCE_MS = 60_000;
const CLASSES = ["get", "/api/projects/{id}/classes/"];
const PASSING = [0, 408, 429, 502, 503, 504];

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const status = error instanceof ApiError ? error.status : 0;
  const kind = PASSING.includes(status) ? "unreachable" : status >= 500 ? "serverFault" : "refused";
  return new Failure(status === 401 ? "signedOut" : kind, messageOf(error));
}

async function attempt<T>(call: (options: { signal: AbortSignal }) => Promise<T>): Promise<T> {
  try {
    return await call({ signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch (error) {
    throw failureOf(error);
  }
}

const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

function saved(reply: Schemas["LabelsJson"] & Partial<Schemas["SuggestedLabelsJson"]>): Saved {
  const { labelled, shapes, tags, attributes, answers, revision, suggestions } = reply;
  return { labels: { labelled, shapes, tags, attributes, answers }, revision, suggestions };
}

export const server: Server = {
  user: () =>
    attempt(async (options) => {
      const { user } = await dataOf(client.GET("/api/session/", options));
      if (!user) dispatchEvent(new Event(LOGGED_OUT));
      return user?.id;
    }),

  open: (id) =>
    attempt(async (options) => {
      const image = await dataOf(client.GET("/api/images/{id}/", { ...at(id), ...options }));
      const { project, name, digest, binned } = image;
      return [{ id, project, name, digest, binned }, saved(image)];
    }),

  async load({ id, digest }) {
    const [image, labels] = await server.open(id);
    if (image.digest !== digest) throw new Failure("refused", text.editor.unsent.otherPicture);
    return labels;
  },

  revision: ({ id }, number) =>
    attempt(async (options) => {
      if (!number) return { labels: NO_LABELS, revision: 0 };
      const params = { path: { id, number } };
      try {
        return saved(await dataOf(client.GET("/api/images/{id}/revisions/{number}/", { params, ...options })));
      } catch (error) {
        if (hasStatus(error, 404)) return null;
        throw error;
      }
    }),

  save: ({ id, digest }, labels, basedOn, answers) =>
    attempt(async (options) => {
      const params = { path: { id }, query: { digest }, header: { "If-Match": `"${basedOn}"` } };
      const body = { ...labels, answers } as Schemas["NewLabelsJsonRequest"];
      try {
        return saved(await dataOf(client.PUT("/api/images/{id}/labels/", { params, body, ...options })));
      } catch (error) {
        if (hasStatus(error, 412)) return null;
        // The cause may be a class that was deleted, and the user then needs the ones that remain.
        if (hasStatus(error, 400)) void queryClient.invalidateQueries({ queryKey: CLASSES });
        throw error;
      }
    }),

  handIn: ({ id }, revision) =>
    attempt(async (options) => {
      try {
        // Approving is left out: by now, someone may have sent the image back.
        await client.POST("/api/images/{id}/confirm/", {
          ...at(id),
          body: { revision, may_approve: false },
          ...options,
        });
        reloadReview();
        return true;
      } catch (error) {
        if (failureOf(error).kind !== "refused") throw error;
        // Any other refusal leaves nothing to hand in, as when the image has been cleared or binned.
        return !hasStatus(error, 412);
      }
    }),

  survivors: (project) =>
    attempt(async (options) => {
      const classes = await dataOf(client.GET("/api/projects/{id}/classes/", { ...at(project), ...options }));
      queryClient.setQueryData([...CLASSES, at(project)], classes);
      return new Map(
        classes.flatMap(({ id, name, merged_ids }) => merged_ids.map((old) => [old, { class: name, class_id: id }])),
      );
    }),
};
