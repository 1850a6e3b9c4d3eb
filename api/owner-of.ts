import type { Owner } from "../infra/stores/learnings.ts";
import { getRoom } from "../infra/stores/rooms.ts";
import type { Call } from "./route.ts";

/** The caller, in the room if they name one. It must be one that they are in. */
export async function ownerOf({ db, caller }: Call, { roomId }: { roomId?: string }): Promise<Owner> {
  if (roomId) await getRoom(db.sql, caller, roomId);
  return { userId: caller.userId, roomId };
}
