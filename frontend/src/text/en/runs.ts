import { count, counted, percent } from "../format";

const version = (number: number) => `Version ${number}`;

const rounded = (value: number) => value.toLocaleString(undefined, { maximumSignificantDigits: value < 1 ? 1 : 2 });

function roughly(seconds: number) {
  if (seconds > 2 * 86_400) return `${rounded(seconds / 86_400)} days`;
  if (seconds > 5400) return `${rounded(seconds / 3600)} hours`;
  return counted(Math.max(1, Math.round(seconds / 60)), "minute");
}

type Forecast = { seconds: number; device: string; measured: boolean; runs: { epochs: number | null }[] };

const train = {
  title: "Train",
  newRun: "New run",
  modes: { single: "One run", sweep: "Sweep", preset: "Preset" },
  hints: {
    single: "The defaults come from your data, so you can start at once.",
    sweep: "Train each mix of the values that you give, on one version, and compare the models.",
    preset: "Run a published method and its rivals, with their preprocessing and augmentation.",
  },
  tooFew: "More labelled images are needed",
  recipe: "Recipe",
  preset: "Preset",
  suggested: "Suits your labels",
  credit: (authors: string) => `After ${authors}.`,
  data: { label: "Data", description: "Frozen as a version, so that the run can be repeated." },
  labelsNow: (images: number) => `Labels now (${counted(images, "image")})`,
  approvedNow: (images: number) => `Approved only (${counted(images, "image")})`,
  frozen: (number: number, images: number, augmented: boolean) =>
    `${version(number)}${augmented ? ", augmented" : ""} (${count(images)} in train)`,
  from: {
    label: "Start from",
    placeholder: "Pretrained weights",
    description: "An earlier model lends its weights, preprocessing and image size.",
  },
  name: { label: "Model name", description: "Models of one name are numbered." },
  ownSteps: "Choose the steps myself",
  inherited: "as in the model to start from",
  advanced: "Advanced",
  sweep: {
    title: "Values to try",
    hint: "Several seeds show how much of a difference is chance.",
    seeds: { title: "Seeds" },
    typeValues: "Type a value, then Enter",
    stepsExample: "Such as none, or flip,rotate; then Enter",
    add: "Vary another setting",
    remove: "Do not vary this",
  },
  forecast: {
    title: "Runs",
    hint: "Minutes or epochs, if you give them, apply to each run.",
    columns: ["Run", "Recipe", "Backbone", "Epochs", "Time"],
    roughly,
    epochs: rounded,
    total: ({ seconds, device, measured, runs: [first, ...others] }: Forecast) =>
      `About ${roughly(seconds)}${first?.epochs && !others.length ? ` for ${rounded(first.epochs)} epochs` : ""} on ${device}, ${
        measured ? "going by earlier runs" : "if its speed is typical"
      }.`,
  },
  anchors: {
    title: "Label sizes against anchors",
    hint: (scale: number) =>
      `The detector stretches anchors into boxes. Its network sees the images at ${percent(scale)} of their size.`,
    run: "Anchors of",
    width: "Width, in the network's pixels",
    height: "Height",
    labels: "Train labels",
    sets: { fitted: "Fitted anchors", stock: "Stock anchors", given: "Anchors with the set sizes or ratios" },
    used: "In use",
    cover: (share: string) => `cover ${share} of the labels`,
    point: ({ seriesName, value }: { seriesName: string; value: number[] }) =>
      `${seriesName}: ${value.map(Math.round).join(" × ")}`,
    meaning: (iou: number) =>
      `A label is covered if an anchor centred on it overlaps it by an IoU of ${iou} or more. Any other label has to be learnt through the least bad anchor.`,
  },
  then: "The model is evaluated and registered when the run ends. You can leave the page meanwhile.",
  runsOf: (runs: number, most: number) =>
    `${counted(runs, "run")}, ending on their comparison. A sweep takes up to ${most}.`,
  start: { single: "Start training", sweep: "Start sweep", preset: "Start preset" },
};

const run = {
  title: (id: number, name: string) => `Run ${id}: ${name}`,
  result: (model: string) => `Registered as ${model}`,
  compareWith: (model: string) => `Compare with ${model}`,
  inspect: "Look at its predictions",
  openModel: "Promote or download",
  another: "Train another",
  curves: {
    loss: "Loss",
    scores: "Scores on val",
    epoch: "Epoch",
    series: {
      loss: "Train",
      val_loss: "Val",
      map50: "mAP50",
      map: "mAP50-95",
      mask_iou: "Mean mask IoU",
      mask_map50: "Mask mAP50",
      accuracy: "Accuracy",
    } as Record<string, string>,
    notYet: "Nothing has been measured yet.",
    never: "This run measured none.",
    tensorboard: "TensorBoard files",
  },
  settings: "Settings",
  settingsHint: "Those marked auto were chosen from your data and hardware.",
  repeat: "Repeat this run",
  repeatHint: "The same version, seed and settings. A time budget becomes the number of steps that it allowed.",
  again: "Run again",
  change: "Change settings",
  copy: "Copy command",
  copied: "Copied",
  delete: "Delete",
  confirmDelete: "Delete this run, with its log and checkpoint?",
};

const models = {
  title: "Models",
  hint: "Tick models to compare them. One at a time is in production.",
  none: { title: "No models yet", hint: "Train one, or upload one from another installation." },
  columns: ["Model", "Stage", "Score", "Data", "Size", "Registered"],
  stages: { candidate: "Candidate", production: "Production", archived: "Archived" },
  source: (model: { runnable: boolean; version: number | null }) =>
    !model.runnable ? "Imported predictions" : model.version === null ? "Uploaded" : version(model.version),
  inProduction: "In production",
  compareLatest: (models: number) => `Compare the latest ${models}`,
  tick: (model: string) => `Compare ${model}`,
  showArchived: (archived: number) => `Show archived models (${count(archived)})`,
  upload: {
    title: "Upload a model",
    files: {
      label: "Model",
      description: "The zip that another installation gave, or all files of a model folder.",
      placeholder: "Choose files",
    },
    name: { label: "Name", placeholder: "The one that it was trained under" },
    confirm: "Upload and check",
  },
};

const model = {
  figures: "By class",
  notEvaluated: "It has not been evaluated in this project.",
  evaluate: "Evaluate",
  download: "Download",
  trainFurther: "Train further",
  notes: "Notes",
  notesHint: "What others should know of this model",
  thresholds: "Thresholds",
  thresholdsHint: "It reports what scores at least this. Move them on the comparison page.",
  origin: {
    title: "Origin",
    run: "Run",
    elsewhere: (project: string, number: string) => `Uploaded; trained on version ${number} of “${project}”`,
    generated: "Generated parts",
    startedFrom: "Started from",
    code: "Code",
    versions: (flawline: string, torch: string | false) => `Flawline ${flawline}${torch ? `, PyTorch ${torch}` : ""}`,
    hardware: "Trained on",
    processor: "Processor",
    time: "Training time",
    size: "Size",
    latency: "One image takes",
    milliseconds: (time: number) => `${time.toLocaleString(undefined, { maximumSignificantDigits: 2 })} ms`,
  },
  retire: "Archive or delete",
  retireHint: "An archived model leaves the list but stays usable. Deleting also removes its run and evaluations.",
  inUse: (uses: string) => `It is in use, so it cannot be deleted. ${uses}`,
  archive: "Archive",
  restore: "Make it a candidate",
  delete: "Delete",
  confirmDelete: (label: string) => `Delete ${label} for good, with its run and evaluations?`,
};

const promotion = {
  promote: "Promote",
  title: (label: string) => `Promote ${label}`,
  replaces: (label: string) => `It replaces ${label}, which will be archived. One click rolls this back.`,
  note: "Why, for the record",
  confirm: "Put in production",
  nowInProduction: (label: string) => `${label} is in production.`,
  none: "No model is in production",
  noneHint: "Promote the one that you would ship. The overview then follows it.",
  rollBack: (label: string) => `Roll back to ${label}`,
  withdraw: "Take out of production",
  confirmWithdraw: "No model was in production before this one, so the project will have none.",
  history: {
    title: "History",
    promote: (label: string, replaced: string) => `${label} was promoted${replaced && ` in place of ${replaced}`}.`,
    roll_back: (label: string, replaced: string) => `${replaced} was rolled back${label && ` to ${label}`}.`,
    archive: (label: string) => `${label} was archived.`,
    restore: (label: string) => `${label} became a candidate again.`,
    delete: (label: string) => `${label} was deleted.`,
  },
};

const overview = {
  title: "Overview",
  next: (step: string) => `Next: ${step}`,
  places: ["Import", "Label", "Train", "Promote"],
  steps: {
    import: { title: "import images", hint: "A folder or a zip, with or without labels.", action: "Import images" },
    label: {
      title: "label images",
      hint: "Mark the defects, and the good parts. A first model needs about ten images.",
      action: "Label images",
    },
    train: { title: "train a model", hint: "It takes one click and a few minutes.", action: "Train" },
    wait: { title: "wait for the run", hint: "Its model is evaluated as soon as it ends.", action: "Watch the run" },
    promote: {
      title: "promote a model",
      hint: "Compare the candidates class by class, and put the best in production.",
      action: "See the models",
    },
  },
  labelling: "Labelling",
  approved: "Approved",
  labelled: (labelled: number, images: number, approved: number) =>
    images
      ? `${count(labelled)} of ${counted(images, "image")} labelled${approved ? `, ${count(approved)} approved` : ""}`
      : "No images yet",
  submitted: (images: number) => `${counted(images, "image")} to review`,
  candidates: (models: number) => counted(models, "candidate"),
  activeRuns: (runs: number) => `${counted(runs, "run")} under way`,
  since: (time: string) => `, since ${time}.`,
  trend: {
    title: "Trend over versions",
    hint: (metric: string) =>
      `${metric} of each model that has been in production. Versions differ in their images, so click a point for a fair comparison with the one before.`,
    onePoint: "It appears once a second model is promoted, or this one is evaluated on a later version.",
  },
  all: {
    hint: "Where each of your projects stands.",
    none: { title: "Nothing to show", hint: "Projects appear here once you may see their results." },
    columns: ["Project", "Labelling", "In production", "Score", "Weakest class", "Coming"],
  },
};

export const runs = {
  yes: "yes",
  no: "no",
  none: "none",
  version,
  compare: (chosen: number) => (chosen > 1 ? `Compare ${chosen} models` : "Open 1 model's results"),
  figures: {
    mergedSince: "Classes have been merged since. They have no figure yet, and the mean is from before.",
    evaluateAgain: "Evaluate again",
    class: "Class",
    mean: "Mean",
    anyDefect: "Any defect",
    atThreshold: "At its threshold, %",
    onlyGood: "These images are all good parts. Label some defective ones to learn how many would escape.",
    noData: "no data",
    interval: "95% interval",
    range: (low: string, high: string) => `${low} to ${high}`,
    metrics: { ap50: "AP50", f1: "F1", auroc: "AUROC" } as Record<string, string>,
    maskAp: "Mask AP50",
    maskIou: "Mask IoU",
    boxAp: "Box AP50",
    on: (split: string) => `on ${split}`,
    basis: (metric: string, images: number, split: string, number: number) =>
      `${metric} on ${counted(images, `${split} image`)} of version ${number}.`,
  },
  list: {
    title: "Runs",
    hint: "Each run trains one model on a frozen version, and evaluates it.",
    none: { title: "No runs yet", hint: "A first model takes one click and a few minutes." },
    columns: ["Run", "State", "Model", "Score", "Training time", "Started"],
  },
  sweep: {
    title: (name: string) => `Sweep ${name}`,
    hint: (done: number, all: number, active: boolean) =>
      `${done} of ${counted(all, "run")} done.${active ? " The comparison opens when all are." : ""}`,
    cancel: "Cancel the rest",
  },
  train,
  run,
  models,
  model,
  promotion,
  overview,
};
