// Model-translated from ../en. No person has proofread it.
export { account } from "./account";
export { app } from "./app";
export { assist } from "./assist";
export { augment } from "./augment";
export { compare } from "./compare";
export { data } from "./data";
export { editor } from "./editor";
export { jobs } from "./jobs";
export { predict } from "./predict";
export { projects } from "./projects";
export { runs } from "./runs";
export { stations } from "./stations";
export { teams } from "./teams";
export { transfer } from "./transfer";
export { watch } from "./watch";
