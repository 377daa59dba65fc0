/** Sends dropped files as one file in parts. A folder is zipped on the way, so the server meets only one case. */
import type { FileWithPath } from "@mantine/dropzone";
import { makeZip, predictLength } from "client-zip";
import { ApiError, at, client, dataOf } from "@/api/client";

export type Parcel = { name: string; size: number; fingerprint: string; open: () => ReadableStream<Uint8Array> };
export type Progress = { sent: number; size: number; interrupted: boolean };

const RETRY_MS = 2000;

export function parcelOf(files: readonly FileWithPath[]): Parcel {
  const paths = files.map((file) => (file.path || file.webkitRelativePath || file.name).replace(/^\.?\//, ""));
  // One dropped folder is the root, as it is for `flawline import`.
  const [first = ""] = paths;
  const root = first.slice(0, first.indexOf("/") + 1);
  const shared = paths.every((path) => path.startsWith(root)) ? root : "";
  const entries = files
    .map((input, index) => ({ input, name: (paths[index] as string).slice(shared.length) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  let hash = 0;
  for (const { input, name } of entries) {
    for (const letter of `${name}/${input.size}/${input.lastModified}`) {
      hash = (hash * 131 + letter.charCodeAt(0)) % 35_184_372_088_777;
    }
  }
  const fingerprint = hash.toString(36);
  const only = files.length === 1 && !shared && files[0];
  if (only) return { name: only.name, size: only.size, fingerprint, open: () => only.stream() };
  const name = `${shared.slice(0, -1).slice(0, 150) || "files"}.zip`;
  return { name, size: Number(predictLength(entries)), fingerprint, open: () => makeZip(entries) };
}

export async function* partsOf(stream: ReadableStream<Uint8Array>, partSize: number) {
  const reader = stream.getReader();
  let [part, filled] = [new Uint8Array(partSize), 0];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    for (let rest = read.value; rest.length;) {
      const taken = rest.subarray(0, partSize - filled);
      part.set(taken, filled);
      [filled, rest] = [filled + taken.length, rest.subarray(taken.length)];
      if (filled === partSize) {
        yield part;
        [part, filled] = [new Uint8Array(partSize), 0];
      }
    }
  }
  if (filled) yield part.subarray(0, filled);
}

/** Whether waiting may help: no connection, a restarting server behind a proxy, or a login to be renewed. */
const isPassing = (error: unknown) => error instanceof ApiError && [0, 401, 502, 503, 504].includes(error.status);

/** The upload of these same files that was begun before, even in a tab since closed; otherwise a new one. */
async function resumeOrBegin(projectId: number, { name, size, fingerprint }: Parcel) {
  const key = `flawline.upload.${projectId}`;
  const [knownFingerprint, id] = (localStorage.getItem(key) ?? "").split(" ");
  if (knownFingerprint === fingerprint) {
    const known = await dataOf(client.GET("/api/uploads/{id}/", at(Number(id)))).catch(() => undefined);
    if (known?.name === name && known.size === size) return known;
  }
  const upload = await dataOf(client.POST("/api/projects/{id}/uploads/", { ...at(projectId), body: { name, size } }));
  localStorage.setItem(key, `${fingerprint} ${upload.id}`);
  return upload;
}

/** Returns the upload's id once all of it has arrived. */
export async function send(projectId: number, parcel: Parcel, signal: AbortSignal, report: (now: Progress) => void) {
  const { id, missing, part_size, size } = await resumeOrBegin(projectId, parcel);
  let [number, sent] = [0, 0];
  for await (const part of partsOf(parcel.open(), part_size)) {
    for (let wanted = missing.includes(number); wanted;) {
      try {
        await client.PUT("/api/uploads/{id}/parts/{number}/", {
          params: { path: { id, number } },
          headers: { "Content-Type": "application/octet-stream" },
          body: "",
          bodySerializer: () => new Blob([part]),
          signal,
        });
        wanted = false;
      } catch (error) {
        if (!isPassing(error)) throw error;
        report({ sent, size, interrupted: true });
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    signal.throwIfAborted();
    [number, sent] = [number + 1, sent + part.length];
    report({ sent, size, interrupted: false });
  }
  return id;
}
