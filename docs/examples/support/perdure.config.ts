import { defineConfig, defineTool } from "perdure";
import { z } from "zod";

// Stands in for your shop's database.
const orders = [
  { id: "1001", customer: "ada", item: "Kettle", usd: 39, status: "delivered" },
  { id: "1002", customer: "bo", item: "Toaster", usd: 54, status: "shipped" },
];

export default defineConfig({
  cors: { origins: [`http://127.0.0.1:${process.env.SHOP_PORT ?? 3000}`] },
  budgets: { userPerDay: { tokens: 200_000 } },
  limits: { requestsPerMinute: 120 },
  agents: {
    support: {
      instructions: "You help this shop's customers. Look an order up before you refund it. Staff check each refund.",
      tools: ["list_orders", "refund"],
    },
  },
  tools: {
    // `userId` comes from the token, so no words of the visitor's or the model's can change it.
    list_orders: defineTool({
      description: "Lists the customer's orders.",
      risk: "read",
      execute: (_, { userId }) => orders.filter(({ customer }) => customer === userId),
    }),
    refund: defineTool({
      description: "Refunds one of the customer's orders in full.",
      input: z.object({ orderId: z.string(), reason: z.string() }),
      approver: "admin",
      category: "billing",
      // True only if your payment service gets the key, and refunds once for each.
      idempotent: true,
      execute({ orderId }, { userId, idempotencyKey }) {
        const order = orders.find(({ id, customer }) => id === orderId && customer === userId);
        if (!order) throw new Error(`This customer has no order ${orderId}.`);
        return { refundedUsd: order.usd, reference: idempotencyKey };
      },
    }),
  },
});
