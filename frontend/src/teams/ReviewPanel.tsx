import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useEffect, useState } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject, useUser } from "@/app/session";
import { ImageFindings } from "@/assist/ImageFindings";
import type { Point } from "@/shapes/types";
import { text } from "@/text";
import { moment } from "@/text/format";
import { CommentForm } from "./CommentForm";
import { STAGE_COLOURS } from "./stages";
import { Threads } from "./Threads";
import { changesReview, pinsOf, reloadReview, useKeeping, useQueueOf, useReview } from "./workflow";

type Props = {
  imageId: number;
  /** The saved revision on screen. */
  revision: number;
  labelled: boolean;
  /** Resolves with the saved revision once the server has everything, or with null if it cannot be saved. */
  ensureSaved: () => Promise<number | null>;
  /** Whether the image may be handed in or approved as it is. If not, it has said why. */
  mayPass: () => boolean;
  pickPlace: () => Promise<Point | null>;
  showPlace: (place: Point) => void;
  /** Goes on to the next image of the queue, or else of the editor's list. */
  onDone: () => void;
};

const words = text.teams.review;

function Standing({ state, revision }: { state: Schemas["ImageReview"]; revision: number }) {
  const { review, decision, assignee, claim } = state;
  const me = useUser().name;
  return (
    <Stack gap={2}>
      <Group justify="space-between">
        <Text size="sm" fw={600}>
          {words.title}
        </Text>
        <Badge variant="light" tt="none" color={review === "open" ? "gray" : STAGE_COLOURS[review]}>
          {text.teams.states[review]}
        </Badge>
      </Group>
      {decision && (
        <Text size="xs" c="dimmed">
          {words.decided(
            text.teams.states[decision.outcome],
            decision.user ?? text.teams.formerMember,
            moment(decision.created),
          )}
          {decision.revision < revision && `. ${words.changedSince}`}
        </Text>
      )}
      {assignee && (review === "open" || review === "returned") && (
        <Text size="xs" c="dimmed">
          {words.assignedTo(assignee)}
        </Text>
      )}
      {claim?.user && claim.user !== me && (
        <Text size="xs" c="orange" fw={500}>
          {words.takenBy(claim.user)}
        </Text>
      )}
    </Stack>
  );
}

function ImagePanel({ imageId, revision, labelled, ensureSaved, mayPass, pickPlace, showPlace, onDone }: Props) {
  const { can } = useProject();
  const state = useReview(imageId);
  const queue = useQueueOf(imageId);
  const [form, setForm] = useState<"comment" | "sendBack" | null>(null);
  const closeForm = () => setForm(null);
  const submit = api.useMutation("post", "/api/images/{id}/submit/", changesReview);
  const approve = api.useMutation("post", "/api/images/{id}/approve/", changesReview);
  const sendBack = api.useMutation("post", "/api/images/{id}/send-back/", { ...changesReview, onSuccess: closeForm });
  const comment = api.useMutation("post", "/api/images/{id}/comments/", { ...changesReview, onSuccess: closeForm });
  const skip = api.useMutation("post", "/api/images/{id}/skip/", changesReview);
  useKeeping(imageId, !!queue);

  // A save can change the review: it undoes an approval, for one.
  const [firstRevision] = useState(revision);
  const matters = can("review") ? state?.in_review : state?.review !== "open";
  useEffect(() => {
    if (matters && revision !== firstRevision) reloadReview();
  }, [matters, revision, firstRevision]);

  const goOn = { onSuccess: () => onDone() };
  async function decide(decision: typeof submit | typeof sendBack, more = {}) {
    if (decision !== sendBack && !mayPass()) return;
    const saved = await ensureSaved();
    if (saved === null) notifications.show({ color: "red", message: words.notSaved });
    else decision.mutate({ ...at(imageId), body: { revision: saved, ...more } }, goOn);
  }

  if (!state || !(state.in_review || queue || state.threads.length)) return null;
  const { review, threads, findings, in_review: inReview } = state;
  const unfinished = review === "open" || review === "returned";
  const judging = inReview && can("review") && (state.would_approve || !unfinished);
  const idle = !submit.isPending && !approve.isPending && !sendBack.isPending;
  const main = { size: "xs", disabled: !labelled || !idle, px: 0 };
  const minor = { size: "compact-xs", variant: "subtle" };

  return (
    <Stack gap="xs" component="section" aria-label={words.title}>
      {inReview && <Standing state={state} revision={revision} />}
      <Threads threads={threads} writable={can("label")} showPlace={showPlace} />
      <ImageFindings findings={findings} firstPin={pinsOf(threads).length + 1} showPlace={showPlace} />
      {form && (
        <CommentForm
          label={form === "sendBack" ? words.whatToChange : words.comment}
          action={form === "sendBack" ? words.sendBack : words.post}
          optional={form === "sendBack" && threads.some(({ resolved }) => !resolved)}
          busy={comment.isPending || !idle}
          pickPlace={pickPlace}
          onSubmit={(body) => (form === "sendBack" ? decide(sendBack, body) : comment.mutate({ ...at(imageId), body }))}
          onCancel={closeForm}
        />
      )}
      {!form && can("label") && (
        <>
          <Group gap={6} grow display={judging || (inReview && unfinished) ? undefined : "none"}>
            {inReview && unfinished && !judging && (
              <Button {...main} onClick={() => decide(submit)}>
                {words.submit}
              </Button>
            )}
            {judging && review !== "returned" && (
              <Button {...main} variant="default" onClick={() => setForm("sendBack")}>
                {words.sendBack}
              </Button>
            )}
            {judging && (review !== "approved" || findings.length > 0 || queue === "review") && (
              <Button {...main} onClick={() => decide(approve)}>
                {words.approve}
              </Button>
            )}
          </Group>
          <Group justify="space-between">
            {inReview && (
              <Button {...minor} onClick={() => setForm("comment")}>
                {words.comment}
              </Button>
            )}
            {queue && (
              <Button {...minor} color="gray" onClick={() => skip.mutate(at(imageId), goOn)}>
                {words.skip}
              </Button>
            )}
          </Group>
        </>
      )}
    </Stack>
  );
}

/** An image's review, for the editor's sidebar. Someone who works alone sees nothing of it. */
export const ReviewPanel = (props: Props) => <ImagePanel key={props.imageId} {...props} />;
