import type { Catalogue } from "../catalogue";

export const projects: Catalogue["projects"] = {
  title: "项目",
  hint: "一个项目包含一种零件的图像、类别和模型。",
  none: { title: "还没有项目", hint: "新建一个项目并拖入图像，或请项目所有者把您加入其项目。" },
  create: "新建项目",
  confirmCreate: "创建项目",
  name: "名称",
  description: "说明",
  generated: "合成数据",
  generatedHint: "这些零件由程序绘制，在其上的结果不能说明真实零件的效果。",
  switch: "切换项目",
  all: "所有项目",
  settings: "设置",
  deletion: {
    title: "删除此项目",
    hint: "其图像、标注、历史、版本和模型将被永久删除。如不确定，请先导出。",
    confirm: "输入项目名称以确认",
    action: "删除项目",
  },
};
