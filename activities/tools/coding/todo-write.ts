import { todoList } from "../../../schema/todo.ts";
import { defineBuiltIn } from "../built-in/define.ts";

/** The list is the input of the latest call, so it follows a rewind or a fork and needs no storage. */
export const todoWrite = defineBuiltIn({
  name: "todo_write",
  description: "Replaces your to-do list, which the user sees. Keep it up to date during work of several steps.",
  input: todoList,
  risk: "read",
  execute: ({ todos }) => `${todos.filter(({ status }) => status === "done").length} of ${todos.length} done.`,
});
