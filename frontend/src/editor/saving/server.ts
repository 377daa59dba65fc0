/** What saving needs from the server. */
import type { Suggestion } from "../suggestions";
import type { Change, Labels, Survivors } from "./changes";

/** `digest` tells this image from one that has the same id in another data folder served at the same address. */
export type ImageRef = { id: number; project: number; name: string; digest: string; binned?: string | null };
export type Saved = { labels: Labels; revision: number; suggestions?: readonly Suggestion[] };

/** An old revision holds neither suggestions nor answers, so it borrows the latest. */
export const withSuggestionsOf = (latest: Saved, old: Saved): Saved => ({
  ...latest,
  labels: { ...old.labels, answers: latest.labels.answers },
  revision: old.revision,
});

export class Failure extends Error {
  constructor(
    /** Only a refusal needs the user to change something. The others pass. */
    readonly kind: "unreachable" | "signedOut" | "serverFault" | "refused",
    message = "",
  ) {
    super(message);
  }
}

/** Each call throws a `Failure`. */
export type Server = {
  user(): Promise<number | undefined>;
  open(id: number): Promise<[ImageRef, Saved]>;
  load(image: ImageRef): Promise<Saved>;
  /** Null if the server no longer has it. */
  revision(image: ImageRef, number: number): Promise<Saved | null>;
  /** Null if someone else has saved since the revision `basedOn`. Only the new answers are sent. */
  save(image: ImageRef, labels: Labels, basedOn: number, answers: Change["answers"]): Promise<Saved | null>;
  /** Submits for review, where there is one. False if someone has saved since. */
  handIn(image: ImageRef, revision: number): Promise<boolean>;
  survivors(project: number): Promise<Survivors>;
};
