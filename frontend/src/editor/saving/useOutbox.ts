import { useUser } from "@/app/session";
import { server } from "./api";
import { Outbox } from "./Outbox";
import { Shelf } from "./Shelf";

const ATTEND_MS = 2000;

function start(user: number): Outbox {
  const shelf = new Shelf(localStorage, user);
  const outbox = new Outbox(user, server, shelf);
  const attend = () => void outbox.attend();
  attend();
  setInterval(attend, ATTEND_MS);
  addEventListener("online", attend);
  addEventListener("pagehide", () => outbox.close());
  addEventListener("pageshow", () => (shelf.closed = false));
  addEventListener("beforeunload", (event) => {
    if (outbox.state.failure || outbox.state.atRisk) event.preventDefault();
  });
  return outbox;
}

let running: Outbox | undefined;

/** It lasts as long as the page, which loads anew when another user logs in. */
export function useOutbox(): Outbox {
  const { id } = useUser();
  return (running ??= start(id));
}
