/** One for each of up to twenty models. The first seven, from Paul Tol, suit colour-blind readers. */
// prettier-ignore
const COLOURS = [
  "#0077bb", "#ee7733", "#009988", "#ee3377", "#33bbee", "#cc3311", "#999999", "#999933", "#aa4499", "#117733",
  "#ddaa33", "#6666cc", "#882255", "#44bb99", "#cc6677", "#77aadd", "#997700", "#994455", "#bbcc33", "#225555",
];

export const colourOfModel = (index: number) => COLOURS[index % COLOURS.length] as string;
