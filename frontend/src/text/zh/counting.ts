/** Chinese counts each noun with its own measure word, and has no plural. */
import { count } from "../format";

const measured = (unit: string) => (number: number) => `${count(number)} ${unit}`;

export const images = measured("张图像");
export const defects = measured("个缺陷");
export const shapes = measured("个形状");
export const parts = measured("个零件");

const SPLITS: Record<string, string | undefined> = { train: "训练集", val: "验证集", test: "测试集" };

export const splitName = (split: string) => SPLITS[split.toLowerCase()] ?? split;
export const listed = (names: readonly string[]) => names.join("、");
