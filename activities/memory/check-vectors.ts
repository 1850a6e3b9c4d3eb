import { connectPostgres } from "../../infra/postgres/connect.ts";
import { databaseUrlOf } from "../doctor/check-services.ts";
import { type Check, failed, messageOf, ok } from "../doctor/check.ts";

const fix =
  'Install pgvector on the server and run "create extension vector" as a superuser, or remove memory.embeddingModel.';

/** Tries what a worker does, and takes it back. A server that is not there is another check's finding. */
export const checkVectors: Check = async ({ home, config }) => {
  const url = config.memory.embeddingModel && databaseUrlOf(home);
  if (!url) return [];
  const sql = connectPostgres(url);
  try {
    await sql`do $$ begin
      create extension if not exists vector;
      raise sqlstate 'PDUND';
    exception when sqlstate 'PDUND' then null;
    end $$`;
    return [ok("pgvector", "Postgres can store vectors.")];
  } catch (error) {
    return [failed("pgvector", `Search goes by words alone: ${messageOf(error)}`, fix)];
  } finally {
    await sql.end({ timeout: 0 });
  }
};
