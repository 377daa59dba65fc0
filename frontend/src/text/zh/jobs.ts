import type { Catalogue } from "../catalogue";
import { count } from "../format";

export const jobs: Catalogue["jobs"] = {
  title: "任务",
  hint: "在后台运行的工作。任务运行期间可以离开页面。",
  none: { title: "还没有任务", hint: "导入、导出、训练和评估开始后会显示在这里。" },
  kinds: {
    preview: "导入预览",
    import: "导入",
    export: "导出",
    augment: "数据增强",
    duplicates: "查找重复图像",
    train: "训练",
    "model-upload": "上传模型",
    evaluate: "评估",
    predictions: "导入预测结果",
    predict: "批量预测",
    suggest: "标注建议",
    "queue-order": "标注队列排序",
    "label-check": "标注检查",
    score: "工位评分",
    embed: "点击生成掩码",
    outline: "矩形框转掩码",
  },
  states: { queued: "等待中", running: "运行中", done: "已完成", failed: "失败", cancelled: "已取消" },
  waiting: (why) => {
    if (!why) return "等待工作节点";
    const ahead = why.ahead ? `，前面还有 ${count(why.ahead)} 个任务` : "，下一个就是它";
    return {
      starting: "工作节点即将开始执行",
      behind: `等待${why.gpu ? " GPU " : "工作节点"}空闲${ahead}`,
      no_worker: `没有运行中的工作节点处理 ${why.queue} 队列。管理员可以用“flawline worker”启动一个。`,
      fault: "稍后会重试",
      command: "等待同一命令中更早的任务",
    }[why.reason];
  },
  starting: "启动中",
  cancelling: "取消中",
  left: (time) => `剩余 ${time}`,
  took: (time) => `用时 ${time}`,
  byCommand: "命令行",
  log: "日志",
  emptyLog: "还没有日志。",
  workers: {
    title: "工作节点",
    hint: "为所有项目运行任务的计算机，以及等待它们的任务。",
    none: {
      title: "没有运行中的工作节点",
      hint: "任务会一直等待，直到管理员运行“flawline worker”，或不带 --no-workers 的“flawline serve”。",
    },
    queues: { io: "导入和导出", cpu: "批量处理图像", gpu: "训练", assist: "编辑器辅助" },
    queuesTitle: "队列",
    queueColumns: ["队列", "运行于", "运行中", "等待中"],
    runsOn: (slots, gpu) => `${count(slots)} 个 ${gpu ? "GPU" : "CPU 槽位"}`,
    unserved: "没有工作节点",
    more: (number) => `另有 ${count(number)} 个`,
    slotColumns: ["队列", "设备", "任务"],
    hardware: (processor, cores, memory) => `${processor} · ${count(cores)} 核 · ${memory}`,
    cpu: "CPU",
    gpu: (number, name, memory) => `GPU ${number}：${name}，${memory}`,
    alive: "运行中",
    silent: (time) => `已有 ${time}无响应`,
    lost: (time) => `已失联，最后一次响应在 ${time}前`,
    idle: "空闲",
    standby: "空闲；仅在没有 GPU 节点运行时使用",
    elsewhere: "其他项目",
  },
};
