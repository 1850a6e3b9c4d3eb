import { z } from "zod";
import { id, userId } from "./common.ts";
import { sessionFields } from "./session.ts";

const company = z.strictObject({
  members: z.array(userId).max(1000).describe("The users who share it with its owner."),
  specialists: z.array(z.string().max(64)).max(100).describe("The agents that can be mentioned or delegated to."),
});

export const roomChange = company.partial();
export type RoomChange = z.infer<typeof roomChange>;

export const newRoom = sessionFields.extend(roomChange.shape);

export const room = z
  .object({
    id: id.describe("Also the id of its session."),
    owner: z.string(),
    title: z.string().nullable(),
    ...company.shape,
  })
  .meta({ id: "Room" });
export type Room = z.infer<typeof room>;
