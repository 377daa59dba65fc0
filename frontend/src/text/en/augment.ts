export const augment = {};
