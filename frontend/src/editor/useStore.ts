import { useSyncExternalStore } from "react";
import type { Store } from "./Store";

/** One field of a store. The component renders again only when that field changes. */
export const useStore = <T extends object, K extends keyof T>(store: Store<T>, field: K): T[K] =>
  useSyncExternalStore(store.subscribe, () => store.state[field]);
