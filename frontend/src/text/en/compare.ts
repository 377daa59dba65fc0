import { count, counted } from "../format";

export const compare = {
  title: "Compare",
  none: { title: "No models yet", hint: "Train a model, or import predictions that were made elsewhere." },
  noneChosen: { title: "Choose models", hint: "Pick one model to see how good it is, or up to twenty to compare." },
  train: "Train a model",
  downloads: { csv: "CSV", html: "Report" },
  choices: {
    models: "Models",
    model: "Model",
    baseline: "Baseline",
    metric: "Figure",
    version: "Version",
    split: "Split",
  },
  tabs: {
    classes: "By class",
    overall: "Overall and speed",
    curves: "Curves",
    errors: "Errors",
    thresholds: "Thresholds",
    settings: "Settings",
  },
  evaluate: {
    title: (models: number) => `${counted(models, "model has", "models have")} not been evaluated on these images`,
    hint: (images: number, split: string, version: number) =>
      `Models are compared only on the same images, and on none that any of them has learnt from: here ${counted(images, `${split} image`)} of version ${version}.`,
    action: "Evaluate all on these images",
    ask: "An engineer or an owner of the project can start the evaluation.",
  },
  changed: {
    hint: (images: number, version: number) =>
      `The labels of ${count(images)} of these images changed after version ${version} was frozen. The figures use the old labels.`,
    action: "Compare on today's labels",
  },

  noData: "no data",
  allClasses: "All classes",
  allFigures: "All figures",
  examples: (examples: number) => counted(examples, "example"),
  span: (low: string, high: string) => `${low} to ${high}`,
  against: (gap: string, span: string, verdict: string) => `${gap} (${span}) against the baseline: ${verdict}`,
  clearly: { better: "better", worse: "worse" },
  verdicts: { better: "clearly better", worse: "clearly worse", unclear: "no clear difference" },
  roles: (baseline: boolean, production: boolean, imported: boolean) =>
    [baseline && "baseline", production && "production", imported && "imported"].filter(Boolean).join(", "),
  byClass: (metric: string) => `${metric} by class`,
  reading: (baseline: string) =>
    `Beneath each figure is its 95% interval. ${baseline && `Shaded cells are clearly better or worse than ${baseline}. `}Click a figure to see its images.`,
  metrics: {
    ap50: { name: "AP50", hint: "Finding defects without false alarms, over all thresholds, out of 100" },
    ap75: { name: "AP75", hint: "The same as AP50, but shapes must fit closely" },
    ap: { name: "AP50-95", hint: "AP averaged from a loose to a very close fit" },
    precision: { name: "Precision", hint: "The share of reported defects that are real" },
    recall: { name: "Recall", hint: "The share of defects that are found" },
    f1: { name: "F1", hint: "Precision and recall in one figure, out of 100" },
    iou: { name: "Mask IoU", hint: "How well predicted and labelled pixels overlap" },
    auroc: { name: "AUROC", hint: "How often a defective part scores above a good one: 50 is chance, 100 is always" },
  },
  parts: {
    escapes: { name: "Escapes", hint: "Defective parts that passed" },
    false_rejects: { name: "False rejects", hint: "Good parts that failed" },
    accuracy: { name: "Accuracy", hint: "Right pass or fail; for a classifier, right class" },
  },
  sizes: {
    small: { name: "Small defects", hint: "Up to 32 × 32 pixels" },
    medium: { name: "Medium defects", hint: "Up to 96 × 96 pixels" },
    large: { name: "Large defects", hint: "Above 96 × 96 pixels" },
  },
  boxAp: {
    box_ap50: { name: "Box AP50", hint: "Of the boxes around the masks" },
    box_ap: { name: "Box AP50-95", hint: "Of the boxes around the masks" },
  },
  voc: { name: "VOC2007 AP", hint: "11 points, as in older papers" },
  bySize: (metric: string) => `${metric} by defect size, and as in papers`,
  costs: {
    latency_ms: { name: "Latency", hint: "For one image, on one core" },
    images_per_second: { name: "Images a second", hint: "On one core, with decoding" },
    training_seconds: { name: "Training time" },
    byte_count: { name: "Model size" },
  },
  milliseconds: (value: number) => `${value.toLocaleString(undefined, { maximumSignificantDigits: 3 })} ms`,
  speed: {
    title: "Accuracy against speed",
    axis: "Milliseconds for one image",
    on: (hardware: string[]) => `Higher and further left is better. Timed on ${hardware.join("; ")}.`,
    none: "Imported predictions have no timings.",
  },
  curves: {
    title: "Precision against recall",
    hint: "Lowering a threshold moves a model to the right: it finds more, with more false alarms. With up to five models, bands show 95% intervals.",
  },
  partCurves: {
    title: "Recall against false rejects",
    hint: "Lowering the threshold moves a model to the right: it catches more defective parts, and rejects more good ones.",
  },
  settings: {
    title: "Settings that differ",
    same: "These models were made with the same settings.",
    alone: "Add another model to see how the two were made differently.",
  },

  confusion: { title: "Confusion matrix", hint: "At the model's saved thresholds. Click a cell to see its images." },
  corner: "Labelled ↓  Predicted →",
  missed: "Missed",
  falseAlarms: "False alarms",
  cell: (actual: string, predicted: string) => {
    if (!actual) return `False alarms of ${predicted}`;
    if (!predicted) return `Missed ${actual}`;
    return actual === predicted ? `Found ${actual}` : `${actual} taken for ${predicted}`;
  },
  errorTypes: { title: "Errors by type", hint: "Each model at its saved thresholds." },
  outcomes: {
    correct: { name: "Correct" },
    missed: { name: "Missed", hint: "A label that no prediction accounts for" },
    wrong_class: { name: "Wrong class", hint: "The right place, under another name" },
    misplaced: { name: "Poor fit", hint: "The right class, overlapping too little" },
    duplicate: { name: "Duplicate", hint: "A defect that was already found" },
    background: { name: "Background", hint: "Nothing of this class is labelled there" },
  },

  thresholds: {
    title: "Thresholds",
    hint: "A lower threshold misses less and raises more false alarms. Choose by the val columns: test only shows what to expect.",
    classifier: "At 0, a class is reported only when it is the top answer.",
    threshold: "Threshold",
    column: (metric: string, split: string) => `${metric}, ${split}`,
    wholeParts: "Whole parts",
    goal: "Goal",
    goals: { recall: "Miss at most", precision: "Keep false alarms to at most", f1: "Best balance (F1)" },
    share: "Share",
    scope: "Class",
    everyClass: "of every class",
    of: (name: string) => `of ${name}`,
    solve: "Solve on val",
    noExamples: (name: string) => `${name}: val has no examples, so its threshold stays.`,
    outOfReach: {
      recall: (name: string, least: string) =>
        `${name}: out of reach. Even the lowest threshold misses ${least} on val.`,
      precision: (name: string, least: string) =>
        `${name}: out of reach. At best, ${least} of reports on val are false.`,
      f1: (name: string) => `${name}: the model finds none on val at any threshold.`,
    },
    val: {
      unevaluated: "Thresholds are chosen on val, on which this model has not been evaluated yet.",
      none: "Thresholds should be chosen on val, but there are no val images for this model. Figures for thresholds picked here will be too good.",
    },
    inProduction: "This model is in production.",
    reset: "Back to saved",
    save: "Save with the model",
    saved: (model: string) => `The thresholds are saved with ${model}.`,
  },

  partThreshold: {
    title: "Threshold",
    hint: "A part fails from this anomaly score up. Training set it to 0.5, on good parts that the model did not learn from. Choose by val: test only shows what to expect.",
    goals: { specificity: "Reject good parts at most", recall: "Miss at most", f1: "Best balance (F1)" },
    lacking: (good: boolean) => `Val has no ${good ? "good" : "defective"} parts, so the threshold stays.`,
    byClass: (model: string) => `${model} has a threshold for each class.`,
    openAlone: "Tune it on its own",
  },

  evidence: {
    all: "All images, most errors first",
    parts: {
      escapes: "Defective parts that passed",
      false_rejects: "Good parts that failed",
      accuracy: "Wrong answers",
    },
    none: { title: "No such images", hint: "This did not happen on any of the compared images." },
    place: (place: number, images: number) => `${count(place)} of ${counted(images, "image")}`,
    previous: "Previous image",
    next: "Next image",
    close: "Close",
    zoom: "Scroll to zoom, drag to move, double-click to fit",
    changed: "Labels changed since",
    edit: "Correct the labels",
    open: "Open the image",
    labels: "Labels",
    tally: (total: number, outcome: string) => `${count(total)} ${outcome.toLowerCase()}`,
    missed: "missed",
    verdict: (failed: boolean, score: number) => `${failed ? "fails" : "passes"} with a score of ${score.toFixed(2)}`,
    goodPart: "good part",
    nothingFound: "found nothing",
  },

  importing: {
    title: "Import predictions",
    hint: "Compare a model from another program. Give its predictions down to a low score, on val as well as test.",
    files: "Files",
    filesHint:
      "COCO results with their annotations, YOLO text with scores and its classes.txt, or Flawline's JSON. A zip will do.",
    choose: "Choose files",
    name: "Name of the model",
    version: "Trained on version",
    latest: "The latest",
    splits: "Run on",
    named: "The splits that the files name",
    classes: "Classes, if the files do not name them",
    classesHint: "One class a line, such as 0=scratch.",
    boxesOnly: "Judge masks and polygons by their boxes",
    action: "Import",
    done: (name: string, predictions: number, images: number) =>
      `${name} is registered, with ${counted(predictions, "prediction")} on ${counted(images, "image")}.`,
    add: "Add to the comparison",
  },
};
