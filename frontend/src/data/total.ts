export const total = (counts: Record<string, number> | readonly number[]) =>
  Object.values(counts).reduce((sum, count) => sum + count, 0);
