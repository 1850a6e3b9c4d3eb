import { z } from "zod";
import { findCatalogue, listCatalogue } from "../../activities/skills/catalogue.ts";
import { findSkills, installedFolder } from "../../activities/skills/find-skills.ts";
import { installSkill, uninstallSkill } from "../../activities/skills/install.ts";
import { presentSkill } from "../../activities/skills/read-skill.ts";
import { getSession } from "../../infra/stores/sessions.ts";
import { chooseWorkspace, sessionWorkspace } from "../../infra/stores/workspaces.ts";
import { id, page, pageOf, pageQuery } from "../../schema/common.ts";
import { skill, skillName } from "../../schema/skill.ts";
import { route } from "../route.ts";

const byName = z.object({ name: skillName });

export const skillRoutes = [
  route({
    method: "get",
    path: "/v1/skills",
    summary: "List the skills that the user has in a session, or in their private workspace",
    query: pageQuery.extend({ sessionId: id.optional() }),
    returns: page(skill),
    async handle(call) {
      const { db, caller, query } = call;
      const session = query.sessionId && (await getSession(db.sql, caller, query.sessionId));
      const workspace = session
        ? await sessionWorkspace(db.sql, session.id)
        : { id: chooseWorkspace(db.sql, caller.userId, "").id, folder: null };
      return pageOf((await findSkills(call, { userId: caller.userId, workspace })).map(presentSkill), query);
    },
  }),
  route({
    method: "put",
    path: "/v1/skills/{name}",
    summary: "Install a skill from a catalogue for the user, or update it",
    params: byName,
    body: z.strictObject({ catalogue: z.string().max(64) }),
    returns: skill,
    handle: ({ home, config, caller, params, body }) =>
      installSkill(installedFolder(home, caller.userId), findCatalogue(config.current, body.catalogue), params.name),
  }),
  route({
    method: "delete",
    path: "/v1/skills/{name}",
    summary: "Uninstall one of the user's skills",
    params: byName,
    status: 204,
    handle: ({ home, caller, params }) => uninstallSkill(installedFolder(home, caller.userId), params.name),
  }),
  route({
    method: "get",
    path: "/v1/skill-catalogues",
    summary: "List the catalogues that skills can be installed from",
    query: pageQuery,
    returns: page(z.object({ name: z.string() })),
    handle: async ({ config, query }) =>
      pageOf(
        Object.keys(config.current.skills.catalogues).map((name) => ({ name })),
        query,
      ),
  }),
  route({
    method: "get",
    path: "/v1/skill-catalogues/{name}/skills",
    summary: "List the skills in a catalogue",
    params: z.object({ name: z.string().max(64) }),
    query: pageQuery,
    returns: page(skill),
    handle: async ({ config, params, query }) =>
      pageOf(await listCatalogue(findCatalogue(config.current, params.name)), query),
  }),
];
