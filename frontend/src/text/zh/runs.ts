import type { Catalogue } from "../catalogue";
import { runs as english } from "../en/runs";
import { count, percent } from "../format";
import { images, splitName } from "./counting";

type Runs = Catalogue["runs"];

const version = (number: number) => `版本 ${number}`;
const rounded = english.train.forecast.epochs;

function roughly(seconds: number) {
  if (seconds > 2 * 86_400) return `${rounded(seconds / 86_400)} 天`;
  if (seconds > 5400) return `${rounded(seconds / 3600)} 小时`;
  return `${Math.max(1, Math.round(seconds / 60))} 分钟`;
}

const train: Runs["train"] = {
  title: "训练",
  newRun: "新建训练",
  modes: { single: "单次训练", sweep: "参数扫描", preset: "预设方案" },
  hints: {
    single: "默认值根据您的数据确定，可以直接开始。",
    sweep: "在同一版本上训练您给出的各种取值组合，然后对比模型。",
    preset: "运行一种已发表的方法及其对照方法，包括它们的预处理和数据增强。",
  },
  tooFew: "需要更多已标注的图像",
  recipe: "算法",
  preset: "预设方案",
  suggested: "适合您的标注",
  credit: (authors) => `出自 ${authors}。`,
  data: { label: "数据", description: "会冻结为一个版本，以便复现此次训练。" },
  labelsNow: (number) => `当前标注（${images(number)}）`,
  approvedNow: (number) => `仅已通过（${images(number)}）`,
  frozen: (number, train, augmented) => `${version(number)}${augmented ? "，已增强" : ""}（训练集 ${count(train)} 张）`,
  from: { label: "起点", placeholder: "预训练权重", description: "沿用已有模型的权重、预处理和图像尺寸。" },
  name: { label: "模型名称", description: "同名的模型会依次编号。" },
  ownSteps: "自己选择步骤",
  inherited: "与起点模型相同",
  advanced: "高级",
  sweep: {
    title: "要尝试的取值",
    hint: "使用多个随机种子，可以看出差异中有多少是偶然的。",
    seeds: { title: "随机种子" },
    typeValues: "输入一个值，然后按 Enter",
    stepsExample: "例如 none 或 flip,rotate，然后按 Enter",
    add: "再扫描一项设置",
    remove: "不扫描此项",
  },
  forecast: {
    title: "训练",
    hint: "如果指定了分钟数或轮数，它适用于每一次训练。",
    columns: ["训练", "算法", "主干网络", "轮数", "时间"],
    roughly,
    epochs: rounded,
    total: ({ seconds, device, measured, runs: [first, ...others] }) =>
      `在 ${device} 上，${first?.epochs && !others.length ? `${rounded(first.epochs)} 轮` : ""}约需 ${roughly(seconds)}（${
        measured ? "根据以往的训练估计" : "按典型速度估计"
      }）。`,
  },
  anchors: {
    title: "标注大小与锚框",
    hint: (scale) => `检测器把锚框调整为预测框。其网络看到的图像是原尺寸的 ${percent(scale)}。`,
    run: "锚框所属",
    width: "宽度（网络输入像素）",
    height: "高度",
    labels: "训练集标注",
    sets: { fitted: "拟合的锚框", stock: "标准锚框", given: "按设定尺寸或比例生成的锚框" },
    used: "使用中",
    cover: (share) => `覆盖 ${share} 的标注`,
    point: english.train.anchors.point,
    meaning: (iou) =>
      `若以某标注为中心的锚框与它的 IoU 不低于 ${iou}，该标注即被覆盖。其余标注只能通过最接近的锚框来学习。`,
  },
  then: "训练结束后会自动评估并登记模型，期间可以离开此页面。",
  runsOf: (runs, most) => `共 ${count(runs)} 次训练，结束后进行对比。一次扫描最多 ${most} 次。`,
  start: { single: "开始训练", sweep: "开始扫描", preset: "运行预设方案" },
};

const run: Runs["run"] = {
  title: (id, name) => `训练 ${id}：${name}`,
  result: (model) => `已登记为 ${model}`,
  compareWith: (model) => `与 ${model} 对比`,
  inspect: "查看其预测结果",
  openModel: "投产或下载",
  another: "再训练一个",
  curves: {
    loss: "损失",
    scores: "验证集得分",
    epoch: "轮次",
    series: {
      loss: "训练集",
      val_loss: "验证集",
      map50: "mAP50",
      map: "mAP50-95",
      mask_iou: "平均掩码 IoU",
      mask_map50: "掩码 mAP50",
      accuracy: "准确率",
    },
    notYet: "还没有测量结果。",
    never: "此次训练没有测量这些指标。",
    tensorboard: "TensorBoard 文件",
  },
  settings: "设置",
  settingsHint: "标有“自动”的设置是根据您的数据和硬件选定的。",
  repeat: "复现此次训练",
  repeatHint: "使用相同的版本、随机种子和设置。时间预算会换算为当时完成的步数。",
  again: "再次运行",
  change: "修改设置",
  copy: "复制命令",
  copied: "已复制",
  delete: "删除",
  confirmDelete: "删除此次训练及其日志和检查点？",
};

const models: Runs["models"] = {
  title: "模型",
  hint: "勾选模型即可对比。同一时间只有一个模型用于生产。",
  none: { title: "还没有模型", hint: "训练一个，或上传其他 Flawline 系统中的模型。" },
  columns: ["模型", "阶段", "得分", "数据", "大小", "登记时间"],
  stages: { candidate: "候选", production: "生产", archived: "已归档" },
  source: (model) => (!model.runnable ? "导入的预测结果" : model.version === null ? "上传" : version(model.version)),
  inProduction: "生产中",
  compareLatest: (number) => `对比最新的 ${number} 个`,
  tick: (model) => `对比 ${model}`,
  showArchived: (archived) => `显示已归档的模型（${count(archived)}）`,
  upload: {
    title: "上传模型",
    files: {
      label: "模型",
      description: "其他 Flawline 系统导出的 zip，或模型文件夹中的所有文件。",
      placeholder: "选择文件",
    },
    name: { label: "名称", placeholder: "训练时使用的名称" },
    confirm: "上传并检查",
  },
};

const model: Runs["model"] = {
  figures: "按类别",
  notEvaluated: "尚未在此项目中评估。",
  evaluate: "评估",
  download: "下载",
  trainFurther: "继续训练",
  notes: "备注",
  notesHint: "关于此模型，其他人需要了解的内容",
  thresholds: "阈值",
  thresholdsHint: "得分不低于阈值的结果才会报告。可在对比页面调整。",
  origin: {
    title: "来源",
    run: "训练",
    elsewhere: (project, number) => `上传；在“${project}”的版本 ${number} 上训练`,
    generated: "合成零件",
    startedFrom: "起点",
    code: "代码",
    versions: english.model.origin.versions,
    hardware: "训练硬件",
    processor: "处理器",
    time: "训练时间",
    size: "大小",
    latency: "单张图像耗时",
    milliseconds: english.model.origin.milliseconds,
  },
  retire: "归档或删除",
  retireHint: "归档的模型不再显示在列表中，但仍可使用。删除会同时移除其训练记录和评估结果。",
  inUse: (uses) => `此模型正在使用，无法删除。${uses}`,
  archive: "归档",
  restore: "恢复为候选",
  delete: "删除",
  confirmDelete: (label) => `永久删除 ${label} 及其训练记录和评估结果？`,
};

const promotion: Runs["promotion"] = {
  promote: "投产",
  title: (label) => `将 ${label} 投产`,
  replaces: (label) => `它将取代 ${label}，后者会被归档。可一键回滚。`,
  note: "原因（留作记录）",
  confirm: "投入生产",
  nowInProduction: (label) => `${label} 已投入生产。`,
  none: "没有模型在生产中",
  noneHint: "把您准备上线的模型投产，概览页随后会跟踪它。",
  rollBack: (label) => `回滚到 ${label}`,
  withdraw: "撤出生产",
  confirmWithdraw: "此前没有其他模型用于生产，因此项目将没有生产模型。",
  history: {
    title: "历史",
    promote: (label, replaced) => `${label} 已投产${replaced && `，取代 ${replaced}`}。`,
    roll_back: (label, replaced) => `${replaced} 已回滚${label && `到 ${label}`}。`,
    archive: (label) => `${label} 已归档。`,
    restore: (label) => `${label} 已恢复为候选。`,
    delete: (label) => `${label} 已删除。`,
  },
};

const overview: Runs["overview"] = {
  title: "概览",
  next: (step) => `下一步：${step}`,
  places: ["导入", "标注", "训练", "投产"],
  steps: {
    import: { title: "导入图像", hint: "文件夹或 zip，带不带标注均可。", action: "导入图像" },
    label: { title: "标注图像", hint: "标出缺陷和良品。第一个模型大约需要十张图像。", action: "标注图像" },
    train: { title: "训练模型", hint: "点击一下，几分钟即可完成。", action: "训练" },
    wait: { title: "等待训练完成", hint: "训练一结束就会评估模型。", action: "查看训练" },
    promote: { title: "将模型投产", hint: "逐类别对比候选模型，把最好的投入生产。", action: "查看模型" },
  },
  labelling: "标注",
  approved: "已通过",
  labelled: (labelled, all, approved) =>
    all
      ? `共 ${images(all)}，已标注 ${count(labelled)} 张${approved ? `，已通过 ${count(approved)} 张` : ""}`
      : "还没有图像",
  submitted: (number) => `${images(number)}待审核`,
  candidates: (number) => `${count(number)} 个候选模型`,
  activeRuns: (number) => `${count(number)} 次训练进行中`,
  since: (time) => `，自 ${time} 起。`,
  trend: {
    title: "各版本的趋势",
    hint: (metric) => `曾投入生产的各模型的 ${metric}。各版本的图像不同，点击数据点可与前一个模型做公平对比。`,
    onePoint: "第二个模型投产后，或此模型在更新的版本上评估后，这里会显示趋势。",
  },
  all: {
    hint: "您各个项目的现状。",
    none: { title: "没有可显示的内容", hint: "您有权查看结果的项目会显示在这里。" },
    columns: ["项目", "标注", "生产中", "得分", "最弱的类别", "进行中"],
  },
};

export const runs: Runs = {
  yes: "是",
  no: "否",
  none: "无",
  version,
  compare: (chosen) => (chosen > 1 ? `对比 ${chosen} 个模型` : "查看 1 个模型的结果"),
  figures: {
    mergedSince: "此后有类别被合并。它们还没有指标，平均值也是合并前的。",
    evaluateAgain: "重新评估",
    class: "类别",
    mean: "平均",
    anyDefect: "任何缺陷",
    atThreshold: "按其阈值，%",
    onlyGood: "这些图像都是良品。标注一些不良品，才能知道会漏检多少。",
    noData: "无数据",
    interval: "95% 置信区间",
    range: (low, high) => `${low} 至 ${high}`,
    metrics: english.figures.metrics,
    maskAp: "掩码 AP50",
    maskIou: "掩码 IoU",
    boxAp: "框 AP50",
    on: (split) => `（${splitName(split)}）`,
    basis: (metric, number, split, of) => `版本 ${of} ${splitName(split)}的 ${images(number)}上的 ${metric}。`,
  },
  list: {
    title: "训练记录",
    hint: "每次训练在一个冻结的版本上训练一个模型，并对其评估。",
    none: { title: "还没有训练记录", hint: "点击一下，几分钟即可得到第一个模型。" },
    columns: ["训练", "状态", "模型", "得分", "训练时间", "开始时间"],
  },
  sweep: {
    title: (name) => `参数扫描 ${name}`,
    hint: (done, all, active) =>
      `共 ${count(all)} 次训练，已完成 ${done} 次。${active ? "全部完成后会打开对比。" : ""}`,
    cancel: "取消其余训练",
  },
  train,
  run,
  models,
  model,
  promotion,
  overview,
};
