import type { Schemas } from "@/api/client";
import { count, counted } from "../format";

const queues = {
  io: "Imports and exports",
  cpu: "Work on many images",
  gpu: "Training",
  assist: "Help in the editor",
};

function waiting(why?: Schemas["Waiting"] | null) {
  if (!why) return "Waiting for a worker";
  const ahead = why.ahead ? `, behind ${counted(why.ahead, "other waiting job")}` : ", and next in line";
  return {
    starting: "A worker is about to start it",
    behind: `Waiting for ${why.gpu ? "a GPU" : "a worker"} to become free${ahead}`,
    no_worker: `No running worker takes the ${why.queue} queue. An administrator can start one with “flawline worker”.`,
    fault: "It will be tried again shortly",
    command: "Waiting for the earlier jobs of the command that started it",
  }[why.reason];
}

export const jobs = {
  title: "Jobs",
  hint: "Work that runs in the background. You can leave a page while its job runs.",
  none: { title: "No jobs yet", hint: "Imports, exports, training and evaluation appear here once you start them." },
  kinds: {
    preview: "Import preview",
    import: "Import",
    export: "Export",
    augment: "Augmentation",
    duplicates: "Search for duplicates",
    train: "Training",
    "model-upload": "Model upload",
    evaluate: "Evaluation",
    predictions: "Import of predictions",
    predict: "Batch prediction",
    suggest: "Suggestions",
    "queue-order": "Order of the labelling queue",
    "label-check": "Label check",
    score: "Scoring of a station",
    embed: "Click to mask",
    outline: "Boxes to masks",
  } as Record<string, string>,
  states: { queued: "Waiting", running: "Running", done: "Done", failed: "Failed", cancelled: "Cancelled" },
  waiting,
  starting: "Starting",
  cancelling: "Cancelling",
  left: (time: string) => `${time} left`,
  took: (time: string) => `Took ${time}`,
  byCommand: "command line",
  log: "Log",
  emptyLog: "Nothing has been logged.",
  workers: {
    title: "Workers",
    hint: "The computers that run jobs for all projects, and what waits for them.",
    none: {
      title: "No worker is running",
      hint: "Jobs wait until an administrator runs “flawline worker”, or “flawline serve” without --no-workers.",
    },
    queues,
    queuesTitle: "Queues",
    queueColumns: ["Queue", "Runs on", "Running", "Waiting"],
    runsOn: (slots: number, gpu: boolean) => counted(slots, gpu ? "GPU" : "CPU slot"),
    unserved: "No worker",
    more: (jobs: number) => `and ${count(jobs)} more`,
    slotColumns: ["Queue", "Device", "Job"],
    hardware: (processor: string, cores: number, memory: string) =>
      `${processor} · ${counted(cores, "core")} · ${memory}`,
    cpu: "CPU",
    gpu: (number: string, name: string, memory: string) => `GPU ${number}: ${name}, ${memory}`,
    alive: "Running",
    silent: (time: string) => `Silent for ${time}`,
    lost: (time: string) => `Lost, last heard ${time} ago`,
    idle: "Free",
    standby: "Free; used only when no GPU worker is running",
    elsewhere: "another project",
  },
};
