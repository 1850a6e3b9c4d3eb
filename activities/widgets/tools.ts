import { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import { byId, id } from "../../schema/common.ts";
import type { ToolContext } from "../../schema/config.ts";
import { shownWidget, widgetChange } from "../../schema/widget.ts";
import { viewerOf } from "../memory/tools.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { getWidget, listWidgets, maxWidgets, pinWidget, removeWidget, updateWidget } from "./dashboard.ts";

async function ownerOf(context: ToolContext, backend: Backend): Promise<string> {
  const { userId, roomId } = await viewerOf(context, backend);
  if (roomId) throw new Error("A dashboard is private, so it cannot be used in a room. Use show_widget.");
  return userId;
}

export const widgetTools = inFamily(
  { name: "widgets", summary: "Show a chart, table or HTML widget in the chat; manage the user's dashboard" },
  [
    defineBuiltIn({
      name: "show_widget",
      description: "Shows one chart, table or HTML widget in the chat. Only the console draws it.",
      input: shownWidget,
      risk: "read",
      execute: () => "The widget is shown, and the user can pin it.",
    }),
    defineBuiltIn({
      name: "pin_widget",
      description: "Pins one chart, table or HTML widget to the user's dashboard. With a source, it can be refreshed.",
      input: shownWidget,
      risk: "write",
      idempotent: true,
      async execute(input, context, backend) {
        return { id: (await pinWidget(backend.db, await ownerOf(context, backend), input, context.sessionId)).id };
      },
    }),
    defineBuiltIn({
      name: "list_widgets",
      description: "Lists the widgets on the user's dashboard.",
      input: z.object({}),
      risk: "read",
      async execute(_, context, backend) {
        const { items } = await listWidgets(backend.db.sql, await ownerOf(context, backend), { limit: maxWidgets });
        return items.map((each) => ({ id: each.id, title: each.title, updatedAt: each.updatedAt }));
      },
    }),
    defineBuiltIn({
      name: "refresh_widget",
      description:
        "Gives a pinned widget's source and content. Get fresh data as the source says, then call update_widget.",
      input: byId,
      risk: "read",
      async execute(input, context, backend) {
        const { title, source, view } = await getWidget(backend.db.sql, await ownerOf(context, backend), input.id);
        return { next: "Nothing has changed yet. Call update_widget with fresh data.", title, source, ...view };
      },
    }),
    defineBuiltIn({
      name: "update_widget",
      description: "Replaces a pinned widget's title, source or content. What is left out stays.",
      input: widgetChange.safeExtend({ id }),
      risk: "write",
      idempotent: true,
      async execute(input, context, backend) {
        await updateWidget(backend.db.sql, await ownerOf(context, backend), input.id, input);
        return "The widget is updated.";
      },
    }),
    defineBuiltIn({
      name: "remove_widget",
      description: "Removes a widget from the user's dashboard.",
      input: byId,
      risk: "write",
      idempotent: true,
      async execute(input, context, backend) {
        await removeWidget(backend.db.sql, await ownerOf(context, backend), input.id);
        return "The widget is removed.";
      },
    }),
  ],
);
