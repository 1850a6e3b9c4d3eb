import { z } from "zod";
import { modelRef } from "../../schema/config.ts";
import { diagnosis } from "../../schema/doctor.ts";
import { checkChoices } from "../check-choices.ts";
import { route } from "../route.ts";

export const doctorRoutes = [
  route({
    method: "get",
    path: "/v1/admin/doctor",
    summary: "Check the services, the config and the providers, and say how to fix each failure",
    admin: true,
    query: z.object({
      live: z.enum(["true", "false"]).optional().describe("Also makes one model call, which is paid for."),
      model: modelRef.optional().describe("The model for the live call. Default: the main agent's."),
    }),
    returns: diagnosis,
    async handle(call) {
      const { live, model } = call.query;
      checkChoices(call, { model });
      const { diagnose } = await import("../../activities/doctor/diagnose.ts");
      return diagnose({ server: call, live: live === "true", model });
    },
  }),
];
