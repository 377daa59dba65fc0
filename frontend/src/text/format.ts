/** Numbers, sizes and times as the reader's browser writes them. */

export const count = (value: number) => value.toLocaleString();

/** `counted(3, "image")` is "3 images". */
export const counted = (value: number, one: string, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

export const percent = (share: number, digits = 0) =>
  share.toLocaleString(undefined, { style: "percent", maximumFractionDigits: digits });

const inUnit = (value: number, unit: string, digits = 0) =>
  value.toLocaleString(undefined, { style: "unit", unit, maximumFractionDigits: digits });

export function bytes(size: number) {
  if (size < 1e6) return inUnit(Math.ceil(size / 1e3), "kilobyte");
  return size < 1e9 ? inUnit(size / 1e6, "megabyte", 1) : inUnit(size / 1e9, "gigabyte", 1);
}

export function duration(seconds: number) {
  if (seconds < 90) return inUnit(seconds, "second", seconds < 10 ? 1 : 0);
  return seconds < 5400 ? inUnit(seconds / 60, "minute", seconds < 600 ? 1 : 0) : inUnit(seconds / 3600, "hour", 1);
}

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
