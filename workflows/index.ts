export { turn } from "./turn/turn.ts";
