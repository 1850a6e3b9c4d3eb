// What a model asks to have remembered in the course of a turn.
import type { Backend } from "../../infra/backend.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { learnings, lockPlace } from "../../infra/stores/learnings.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import { turnViewer } from "../../infra/stores/viewers.ts";
import type { ToolContext } from "../../schema/config.ts";
import { found } from "../../schema/refusal.ts";
import { findAgent } from "../routing/models.ts";
import { isSupported, judge, type Proposal, type Said } from "./judge.ts";
import { type Occasion, propose } from "./record.ts";
import { conversationFrom, witnessOf } from "./witness.ts";

const evidenceDepth = 100;
const maxQuoteChars = 1000;

type Work = (tx: Db, occasion: Occasion, toLedger: (proposal: Proposal) => Promise<string>) => Promise<string>;

const inTurn = ({ db, config: { current: config } }: Backend, context: ToolContext, work: Work) =>
  transaction(db, async (tx) => {
    const { sql } = tx;
    const { sessionId, turnId } = context;
    const viewer = found((await turnViewer(sql, turnId))[0], "turn", turnId);
    const [[turn], [head]] = await Promise.all([
      turnState(sql, context),
      sql<
        { depth: number }[]
      >`select depth from messages where id = (select head_id from sessions where id = ${sessionId})`,
      lockPlace(sql, viewer),
    ]);
    if (!turn?.memory) throw new Error("Memory and learning are turned off here.");
    const witness = witnessOf(await conversationFrom(sql, sessionId, head!.depth - evidenceDepth));
    // The caller has read its prompt files, and whatever came before these messages.
    const occasion = { ...viewer, ...witness, exposed: true, turnId };
    return work(tx, occasion, async (proposal) => {
      if (findAgent(config, turn.agent)?.learning === false)
        throw new Error("Learning is turned off here, so nothing was stored for review.");
      const stored = await propose(sql, config, occasion, proposal);
      if (!stored) throw new Error("Nothing was stored: it holds a secret, or the user had it forgotten.");
      const [item] = await learnings(sql, sql`id = ${stored}`);
      const { status, reason } = item!;
      return status === "pending" ? `It waits for the user's review (${reason}).` : `It is ${status} (${stored}).`;
    });
  });

export const proposeInTurn = (backend: Backend, context: ToolContext, proposal: Proposal): Promise<string> =>
  inTurn(backend, context, (_tx, _occasion, toLedger) => toLedger(proposal));

/** Calls `save` only for a text that the ledger would make active at once. Any other goes to the ledger instead. */
export const saveOrPropose = (
  backend: Backend,
  context: ToolContext,
  text: string,
  save: (tx: Db, occasion: Occasion, source: Said) => Promise<string>,
): Promise<string> =>
  inTurn(backend, context, (tx, occasion, toLedger) => {
    const said = occasion.said.findLast((each) => isSupported({ text }, each, true));
    const quote = said?.text.split("[secret]").find((piece) => piece.trim()) ?? "";
    const proposal = { kind: "fact", text, quote: quote.slice(0, maxQuoteChars).toWellFormed() } as const;
    const verdict = judge(proposal, occasion);
    return verdict?.source && !verdict.doubt ? save(tx, occasion, verdict.source) : toLedger(proposal);
  });
