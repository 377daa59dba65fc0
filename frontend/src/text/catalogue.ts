import type * as en from "./en";

type Reworded<T> = T extends string
  ? string
  : T extends (...values: never[]) => unknown
    ? T
    : { [Key in keyof T]: Reworded<T[Key]> };

/** What a translation must hold: the English catalogue's keys, in other words. */
export type Catalogue = Reworded<typeof en>;
