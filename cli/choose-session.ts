import { SetupError } from "../infra/settings.ts";
import type { SessionFields } from "../schema/session.ts";
import { api, byId } from "./connect.ts";

export interface SessionOptions {
  session?: string;
  continue?: boolean;
  agent?: string;
  model?: string;
  runtime?: NonNullable<SessionFields["runtime"]>;
  workspace?: string;
  here?: boolean;
  mode?: SessionFields["permissionMode"];
  reviewer?: SessionFields["reviewer"];
  profile?: SessionFields["profile"];
  plan?: boolean;
}

export const workspaceOf = ({ here, workspace }: SessionOptions) => (here ? { folder: process.cwd() } : workspace);

/** The settings that only a session can hold, if any were given. */
export function settingsOf({ mode, reviewer, profile, plan }: SessionOptions): SessionFields | undefined {
  const settings = { permissionMode: mode, reviewer, profile, planMode: plan };
  return Object.values(settings).some((value) => value !== undefined) ? settings : undefined;
}

export async function existingSession(options: SessionOptions): Promise<string | undefined> {
  if (!options.continue) return options.session;
  const [newest] = (await api().get("/v1/sessions", { query: { limit: 1, order: "active" } })).items;
  if (!newest) throw new SetupError("There is no session to continue.");
  return newest.id;
}

/** Changes the session or, without one, makes it. */
export function saveSession(id: string | undefined, options: SessionOptions) {
  const { agent, model, runtime } = options;
  const body = { agent, model, runtime, ...settingsOf(options) };
  if (!id) return api().post("/v1/sessions", { body: { ...body, workspace: workspaceOf(options) } });
  const changes = Object.values(body).some((value) => value !== undefined);
  return changes ? api().patch("/v1/sessions/{id}", { ...byId(id), body }) : api().get("/v1/sessions/{id}", byId(id));
}
