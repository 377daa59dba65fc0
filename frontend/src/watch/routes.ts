export const projectPages = [] as const;
