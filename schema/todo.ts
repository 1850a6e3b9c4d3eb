import { z } from "zod";

export const todo = z.object({ text: z.string().min(1).max(500), status: z.enum(["pending", "in_progress", "done"]) });
export type Todo = z.infer<typeof todo>;

export const todoList = z.object({ todos: z.array(todo).max(100) });
