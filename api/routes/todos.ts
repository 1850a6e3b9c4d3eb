import { currentTodos } from "../../infra/stores/todos.ts";
import { byId, page } from "../../schema/common.ts";
import { todo } from "../../schema/todo.ts";
import { route } from "../route.ts";

export const todoRoutes = [
  route({
    method: "get",
    path: "/v1/sessions/{id}/todos",
    summary: "Read the agent's to-do list",
    params: byId,
    returns: page(todo),
    handle: async ({ db, caller, params }) => ({
      items: await currentTodos(db.sql, caller, params.id),
      nextCursor: null,
    }),
  }),
];
