import type { Catalogue } from "../catalogue";
import { count } from "../format";
import { images } from "./counting";

const unreadable = (number: number) => (number ? `有 ${images(number)}无法读取。` : "");

export const assist: Catalogue["assist"] = {
  title: "辅助标注",
  hint: "让模型承担部分标注和检查工作。在有人接受之前，标注不会改变。",
  model: "模型",
  start: "开始",
  clear: "清除",
  waiting: (suggestions, on) => `${images(on)}上有 ${count(suggestions)} 条建议待处理。`,
  show: "显示这些图像",
  clearSuggestions: { action: "清除", title: "清除这些建议？", hint: "已接受的建议会作为标注保留。" },
  order: {
    title: "接下来标注什么",
    hint: "把与已标注图像差别大的、模型没有把握的图像排在队列前面。",
    start: "为队列排序",
    noModel: "不使用：只按多样性",
    modelHint: "每次训练后请重新排序。",
    off: "队列按导入顺序排列。",
    on: (ordered, later) => `${images(ordered)}按此顺序等待。${later ? `另有 ${count(later)} 张排在其后。` : ""}`,
    switchOff: "关闭",
    done: (result) => `已为 ${images(result.images)}排序。${unreadable(result.unreadable)}`,
  },
  suggestions: {
    title: "标注建议",
    hint: "由模型预标注未标注的图像。请在编辑器中接受、修正或忽略它给出的形状。",
    start: "生成建议",
    noModels: "请先标注一些图像并训练模型。",
    done: (result) =>
      `为 ${images(result.images)}生成了 ${count(result.suggestions)} 条建议。${unreadable(result.errors)}`,
  },
  masks: {
    title: "矩形框转掩码",
    hint: "为每个矩形框建议一个掩码，以便训练分割器。",
    start: "生成掩码建议",
    method: "方法",
    methods: { sam: "SAM：每个框不到一秒", wand: "魔棒：即时完成，适合边缘清晰的小斑点" },
    done: (result) =>
      `为 ${count(result.boxes)} 个框生成了 ${count(result.masks)} 个掩码。${unreadable(result.unreadable)}`,
  },
  check: {
    title: "标注检查",
    hint: "把标注与模型在未训练过的图像上的判断做对比，最可疑的会进入审核队列。",
    start: "检查标注",
    with: "检查所用模型",
    folds: "新模型，每折一个",
    foldsHint: "每个模型训练时都不使用它要检查的图像，用完即丢弃。",
    modelHint: "它只检查自己从未见过的图像。",
    foldCount: "折数",
    minutes: "每折分钟数",
    top: "要审核的图像数",
    tenth: "十分之一",
    test: "同时检查测试集",
    testHint: "按模型的判断修正测试集标注，会使其得分虚高。对比页面会对此给出提示。",
    done: (result) =>
      `检查了 ${images(result.checked)}，其中 ${count(result.doubted)} 张可疑。${unreadable(result.unreadable)}`,
    leftOut: (reasons) => `未检查：${reasons.join("，")}。`,
    reasons: {
      test: (number) => `${count(number)} 张属于测试集`,
      seen: (number) => `${count(number)} 张模型已见过`,
      unfinished: (number) => `${count(number)} 张仍在标注员手中`,
    },
  },
  findings: {
    title: "疑似错误",
    hint: "最可疑的在前。出错的也可能是模型。",
    states: { open: "待处理", changed: "此后有变动", rejected: "已驳回" },
    withCount: (words, number) => `${words}（${count(number)}）`,
    none: "没有此类结果。",
    review: "开始审核",
    clear: { action: "清除", title: "清除待处理的结果？", hint: "它们会离开审核队列，标注不会改变。" },
    kinds: {
      marked_good: "误标为良品",
      missed: "漏标",
      wrong_class: "类别错误",
      loose: "框太松",
      doubled: "重复的框",
      nothing_there: "此处无缺陷",
    },
    reasons: {
      marked_good: ({ seen }) => `图像标为良品，但模型看到了 ${seen}。`,
      missed: ({ seen }) => `模型在这里看到了 ${seen}，却没有对应的标注。`,
      wrong_class: ({ labelled, seen }) => `标注为 ${labelled}，但模型认为是 ${seen}。`,
      loose: ({ labelled }) => `模型画出的这个 ${labelled} 小得多。`,
      doubled: ({ labelled }) => `这个 ${labelled} 被标了两次。`,
      nothing_there: ({ labelled }) => `标注为 ${labelled}，但模型什么也没看到。`,
    },
    stale: "标注此后有变动。",
    inTest: "测试集",
    reject: "标注是对的",
    rejectedBy: (name) => `已由 ${name} 驳回`,
    reopen: "重新打开",
    showPin: (number) => `显示第 ${number} 处`,
    open: (name) => `打开 ${name}`,
  },
};
