import { count, counted } from "../format";

const images = (number: number) => counted(number, "image");
const unreadable = (number: number) => (number ? ` ${images(number)} could not be read.` : "");

type Classes = { labelled: string; seen: string };

export const assist = {
  title: "Assist",
  hint: "Let models do part of the labelling and checking. No label changes until a person accepts it.",
  model: "Model",
  start: "Start",
  clear: "Clear",
  waiting: (suggestions: number, on: number) => `${counted(suggestions, "suggestion")} waiting on ${images(on)}.`,
  show: "Show the images",
  clearSuggestions: {
    action: "Clear",
    title: "Clear these suggestions?",
    hint: "Those that were accepted stay as labels.",
  },
  order: {
    title: "What to label next",
    hint: "Puts first in the queue the images that are unlike the labelled ones, and that a model is unsure of.",
    start: "Order the queue",
    noModel: "None: by variety alone",
    modelHint: "Order again after each training.",
    off: "The queue follows the order of import.",
    on: (ordered: number, later: number) =>
      `${images(ordered)} waiting in this order.` + (later ? ` ${count(later)} more will come after them.` : ""),
    switchOff: "Switch off",
    done: (result: { images: number; unreadable: number }) =>
      `Ordered ${images(result.images)}.${unreadable(result.unreadable)}`,
  },
  suggestions: {
    title: "Suggestions",
    hint: "A model pre-labels the unlabelled images. Accept, correct or dismiss its shapes in the editor.",
    start: "Suggest labels",
    noModels: "Label some images and train a model first.",
    done: (result: { images: number; suggestions: number; errors: number }) =>
      `${counted(result.suggestions, "suggestion")} for ${images(result.images)}.${unreadable(result.errors)}`,
  },
  masks: {
    title: "Boxes to masks",
    hint: "Suggests a mask for each box, so that a segmenter can be trained.",
    start: "Suggest masks",
    method: "Method",
    methods: { sam: "SAM: under a second a box", wand: "Wand: at once, for small sharp spots" },
    done: (result: { boxes: number; masks: number; unreadable: number }) =>
      `${counted(result.masks, "mask")} for ${counted(result.boxes, "box", "boxes")}.${unreadable(result.unreadable)}`,
  },
  check: {
    title: "Label check",
    hint: "Compares labels with what a model sees in images that it never trained on. The worst go to the review queue.",
    start: "Check the labels",
    with: "Check with",
    folds: "New models, one for each fold",
    foldsHint: "Each is trained without the images that it checks, and then thrown away.",
    modelHint: "It checks only the images that it has never seen.",
    foldCount: "Folds",
    minutes: "Minutes for each",
    top: "Images to review",
    tenth: "A tenth",
    test: "Check the test split too",
    testHint: "Test labels that are corrected towards a model flatter it. Comparisons will say so.",
    done: (result: { checked: number; doubted: number; unreadable: number }) =>
      `Checked ${images(result.checked)}, and doubted ${count(result.doubted)}.${unreadable(result.unreadable)}`,
    leftOut: (reasons: string[]) => `Left out: ${reasons.join(", ")}.`,
    reasons: {
      test: (number: number) => `${count(number)} in the test split`,
      seen: (number: number) => `${count(number)} that the model has seen`,
      unfinished: (number: number) => `${count(number)} still with a labeller`,
    },
  },
  findings: {
    title: "Likely mistakes",
    hint: "Worst first. The model may be the one that is wrong.",
    states: { open: "Open", changed: "Changed since", rejected: "Rejected" },
    withCount: (words: string, number: number) => `${words} (${count(number)})`,
    none: "There are none.",
    review: "Review them",
    clear: {
      action: "Clear",
      title: "Clear the open findings?",
      hint: "They leave the review queue. No label changes.",
    },
    kinds: {
      marked_good: "Marked good",
      missed: "Missed defect",
      wrong_class: "Wrong class",
      loose: "Loose box",
      doubled: "Doubled box",
      nothing_there: "Nothing there",
    },
    reasons: {
      marked_good: ({ seen }: Classes) => `The image is marked good, but the model sees ${seen}.`,
      missed: ({ seen }: Classes) => `The model sees ${seen} here, and no label marks it.`,
      wrong_class: ({ labelled, seen }: Classes) => `Labelled ${labelled}, but the model sees ${seen}.`,
      loose: ({ labelled }: Classes) => `The model draws a much smaller box for ${labelled}.`,
      doubled: ({ labelled }: Classes) => `Two boxes of ${labelled} nearly coincide.`,
      nothing_there: ({ labelled }: Classes) => `Labelled ${labelled}, but the model sees nothing.`,
    },
    stale: "The labels have changed since.",
    inTest: "Test split",
    reject: "The label is right",
    rejectedBy: (name: string) => `Rejected by ${name}`,
    reopen: "Reopen",
    showPin: (number: number) => `Show finding ${number}`,
    open: (name: string) => `Open ${name}`,
  },
};
