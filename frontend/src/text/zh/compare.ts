import type { Catalogue } from "../catalogue";
import { compare as english } from "../en/compare";
import { count } from "../format";
import { images, listed, splitName } from "./counting";

export const compare: Catalogue["compare"] = {
  title: "对比",
  none: { title: "还没有模型", hint: "训练一个模型，或导入其他程序的预测结果。" },
  noneChosen: { title: "选择模型", hint: "选择一个模型查看其表现，或选择最多二十个进行对比。" },
  train: "训练模型",
  downloads: { csv: "CSV", html: "报告" },
  choices: { models: "模型", model: "模型", baseline: "基准", metric: "指标", version: "版本", split: "数据集" },
  tabs: {
    classes: "按类别",
    overall: "总体与速度",
    curves: "曲线",
    errors: "错误",
    thresholds: "阈值",
    settings: "设置",
  },
  evaluate: {
    title: (models) => `有 ${count(models)} 个模型尚未在这些图像上评估`,
    hint: (number, split, version) =>
      `模型只在相同的、且都未学习过的图像上对比：这里是版本 ${version} ${splitName(split)}的 ${images(number)}。`,
    action: "在这些图像上全部评估",
    ask: "工程师或项目所有者可以开始评估。",
  },
  changed: {
    hint: (number, version) => `版本 ${version} 冻结后，其中 ${images(number)}的标注有变动。指标仍按旧标注计算。`,
    action: "按当前标注对比",
  },

  noData: "无数据",
  allClasses: "所有类别",
  allFigures: "所有指标",
  examples: (examples) => `${count(examples)} 个样本`,
  span: (low, high) => `${low} 至 ${high}`,
  against: (gap, span, verdict) => `与基准相差 ${gap}（${span}）：${verdict}`,
  clearly: { better: "更好", worse: "更差" },
  verdicts: { better: "明显更好", worse: "明显更差", unclear: "无明显差异" },
  roles: (baseline, production, imported) =>
    listed([baseline && "基准", production && "生产", imported && "导入"].filter((role) => role !== false)),
  byClass: (metric) => `各类别的 ${metric}`,
  reading: (baseline) =>
    `每个数值下方是其 95% 置信区间。${baseline && `带底色的单元格明显优于或劣于 ${baseline}。`}点击数值可查看对应图像。`,
  metrics: {
    ap50: { name: "AP50", hint: "在所有阈值下找出缺陷且不误报的能力，满分 100" },
    ap75: { name: "AP75", hint: "与 AP50 相同，但形状必须紧密吻合" },
    ap: { name: "AP50-95", hint: "从宽松到严格吻合的 AP 平均值" },
    precision: { name: "精确率", hint: "报告的缺陷中真实缺陷的比例" },
    recall: { name: "召回率", hint: "缺陷中被找出的比例" },
    f1: { name: "F1", hint: "精确率与召回率的综合指标，满分 100" },
    iou: { name: "掩码 IoU", hint: "预测像素与标注像素的重合程度" },
    auroc: { name: "AUROC", hint: "不良品得分高于良品的概率：50 相当于随机，100 表示总是如此" },
  },
  parts: {
    escapes: { name: "漏检", hint: "被放行的不良品" },
    false_rejects: { name: "误剔", hint: "被剔除的良品" },
    accuracy: { name: "准确率", hint: "合格与否判断正确；对分类器而言是类别正确" },
  },
  sizes: {
    small: { name: "小缺陷", hint: "不超过 32 × 32 像素" },
    medium: { name: "中等缺陷", hint: "不超过 96 × 96 像素" },
    large: { name: "大缺陷", hint: "大于 96 × 96 像素" },
  },
  boxAp: {
    box_ap50: { name: "框 AP50", hint: "按掩码的外接框计算" },
    box_ap: { name: "框 AP50-95", hint: "按掩码的外接框计算" },
  },
  voc: { name: "VOC2007 AP", hint: "11 点插值，与早期论文一致" },
  bySize: (metric) => `按缺陷大小及论文口径的 ${metric}`,
  costs: {
    latency_ms: { name: "延迟", hint: "单核处理一张图像" },
    images_per_second: { name: "每秒图像数", hint: "单核，含解码" },
    training_seconds: { name: "训练时间" },
    byte_count: { name: "模型大小" },
  },
  milliseconds: english.milliseconds,
  speed: {
    title: "精度与速度",
    axis: "每张图像的毫秒数",
    on: (hardware) => `越靠左上越好。计时硬件：${hardware.join("；")}。`,
    none: "导入的预测结果没有计时。",
  },
  curves: {
    title: "精确率与召回率",
    hint: "降低阈值会使模型向右移动：找出的更多，误报也更多。模型不超过五个时，色带表示 95% 置信区间。",
  },
  partCurves: { title: "召回率与误剔率", hint: "降低阈值会使模型向右移动：拦下的不良品更多，剔除的良品也更多。" },
  settings: {
    title: "不同的设置",
    same: "这些模型的设置相同。",
    alone: "再添加一个模型，即可查看两者设置的差别。",
  },

  confusion: { title: "混淆矩阵", hint: "按模型已保存的阈值计算。点击单元格可查看对应图像。" },
  corner: "标注 ↓  预测 →",
  missed: "漏检",
  falseAlarms: "误报",
  cell: (actual, predicted) => {
    if (!actual) return `误报为 ${predicted}`;
    if (!predicted) return `漏检的 ${actual}`;
    return actual === predicted ? `检出的 ${actual}` : `${actual} 被误认为 ${predicted}`;
  },
  errorTypes: { title: "错误类型", hint: "各模型均按其已保存的阈值计算。" },
  outcomes: {
    correct: { name: "正确" },
    missed: { name: "漏检", hint: "没有任何预测与之对应的标注" },
    wrong_class: { name: "类别错误", hint: "位置正确，但类别不对" },
    misplaced: { name: "位置不准", hint: "类别正确，但重合太少" },
    duplicate: { name: "重复", hint: "已经找到过的缺陷" },
    background: { name: "背景", hint: "该处没有此类别的标注" },
  },

  thresholds: {
    title: "阈值",
    hint: "阈值越低，漏检越少，误报越多。请根据验证集各列选择：测试集只用于估计实际效果。",
    classifier: "为 0 时，只有得分最高的类别才会被报告。",
    threshold: "阈值",
    column: (metric, split) => `${metric}（${splitName(split)}）`,
    wholeParts: "整件",
    goal: "目标",
    goals: { recall: "漏检不超过", precision: "误报不超过", f1: "最佳平衡（F1）" },
    share: "比例",
    scope: "类别",
    everyClass: "针对每个类别",
    of: (name) => `针对 ${name}`,
    solve: "在验证集上求解",
    noExamples: (name) => `${name}：验证集中没有样本，阈值保持不变。`,
    outOfReach: {
      recall: (name, least) => `${name}：无法达到。即使用最低阈值，验证集上仍漏检 ${least}。`,
      precision: (name, least) => `${name}：无法达到。验证集上最少也有 ${least} 的报告是误报。`,
      f1: (name) => `${name}：无论阈值多少，模型在验证集上都找不到。`,
    },
    val: {
      unevaluated: "阈值应在验证集上选择，而此模型尚未在验证集上评估。",
      none: "阈值应在验证集上选择，但此模型没有验证图像。在这里选出的阈值，其指标会偏高。",
    },
    inProduction: "此模型正用于生产。",
    reset: "恢复已保存的值",
    save: "随模型保存",
    saved: (model) => `阈值已随 ${model} 保存。`,
  },

  partThreshold: {
    title: "阈值",
    hint: "异常得分达到此值即判为不合格。训练时用模型未学习过的良品将其定为 0.5。请根据验证集选择：测试集只用于估计实际效果。",
    goals: { specificity: "误剔不超过", recall: "漏检不超过", f1: "最佳平衡（F1）" },
    lacking: (good) => `验证集中没有${good ? "良品" : "不良品"}，阈值保持不变。`,
    byClass: (model) => `${model} 的每个类别各有一个阈值。`,
    openAlone: "单独调整",
  },

  evidence: {
    all: "所有图像，错误多的在前",
    parts: { escapes: "被放行的不良品", false_rejects: "被剔除的良品", accuracy: "判断错误的图像" },
    none: { title: "没有这样的图像", hint: "参与对比的图像中没有出现这种情况。" },
    place: (place, number) => `第 ${count(place)} 张，共 ${count(number)} 张`,
    previous: "上一张",
    next: "下一张",
    close: "关闭",
    zoom: "滚动缩放，拖动平移，双击适应窗口",
    changed: "标注此后有变动",
    edit: "修正标注",
    open: "打开图像",
    labels: "标注",
    tally: (total, outcome) => `${outcome} ${count(total)}`,
    missed: "漏检",
    verdict: (failed, score) => `得分 ${score.toFixed(2)}，${failed ? "不合格" : "合格"}`,
    goodPart: "良品",
    nothingFound: "未发现缺陷",
  },

  importing: {
    title: "导入预测结果",
    hint: "对比其他程序的模型。请提供它在验证集和测试集上的预测结果，并保留低分预测。",
    files: "文件",
    filesHint: "COCO 结果及其标注文件、带得分的 YOLO 文本及其 classes.txt，或 Flawline 的 JSON。也可以是 zip。",
    choose: "选择文件",
    name: "模型名称",
    version: "训练所用版本",
    latest: "最新版本",
    splits: "预测范围",
    named: "文件中涉及的数据集",
    classes: "类别（文件中未给出名称时填写）",
    classesHint: "每行一个类别，例如 0=划痕。",
    boxesOnly: "按外接框评判掩码和多边形",
    action: "导入",
    done: (name, predictions, number) => `${name} 已登记，含 ${images(number)}上的 ${count(predictions)} 个预测。`,
    add: "加入对比",
  },
};
