import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { type Approval, takesAnswer } from "../schema/approval.ts";
import { question } from "../schema/question.ts";
import { visibleText } from "../schema/visible-text.ts";

const script = `
const form = document.forms[0];
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const decision = event.submitter.value;
  const data = new FormData(form);
  const text = data.get("text")?.trim() || undefined;
  const picked = [...data.getAll("choice"), ...(text ? [text] : [])];
  const answer = form.querySelector("[type=checkbox]") ? picked : picked.at(-1);
  const body = decision === "answer" ? { answer } : { decision, reason: text };
  const reply = await fetch(location.href, { method: "POST", body: JSON.stringify(body) }).then(
    (response) => response.json(),
    () => ({ error: { message: "The server did not answer. Try again." } }),
  );
  document.querySelector("output").textContent = reply.error?.message ?? "Done. You can close this page.";
  form.hidden = !reply.error;
});`;

const style = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 40rem; margin: 2rem auto; padding: 0 1rem }
pre { white-space: pre-wrap; overflow-wrap: anywhere; padding: 1rem; background: #8882 }
label, textarea { display: block; width: 100%; margin: 0.5rem 0; font: inherit; box-sizing: border-box }
button { font: inherit; padding: 0.5rem 1.5rem }`;

const source = (text: string) => `'sha256-${hash("sha256", text, "base64")}'`;

const headers = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": `default-src 'none'; script-src ${source(script)}; style-src ${source(style)}; connect-src 'self'; frame-ancestors 'none'`,
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
};

function form({ kind, name, input, detail }: Approval) {
  const asked = kind === "question" ? question.parse(input) : undefined;
  const title = { tool: `Allow ${name}?`, plan: "Approve this plan?", question: "A question", client_tool: name }[kind];
  const shown = asked?.question ?? (kind === "plan" ? String(input.plan) : JSON.stringify(input, null, 2));
  const type = asked?.multiple ? "checkbox" : "radio";
  const field = html`<label
    >${takesAnswer(kind) ? "Answer" : "Reason (optional)"}<textarea name="text"></textarea>
  </label>`;
  return html`<form>
    <h1>${title}</h1>
    <p>${visibleText(detail ?? "")}</p>
    <pre>${visibleText(shown)}</pre>
    ${asked?.choices?.map((choice) => html`<label><input type="${type}" name="choice" value="${choice}" /> ${choice}</label>`)}
    ${asked?.freeText === false ? "" : field}
    ${takesAnswer(kind) ? html`<button value="answer">Send</button>` : html`<button value="allow">Allow</button>`}
    <button value="deny">${takesAnswer(kind) ? "Decline" : "Deny"}</button>
  </form>`;
}

/** What a link shows. Mail scanners and chat previews open links, so only a button answers. A spent link shows nothing. */
export async function approvalPage(approval: Approval): Promise<Response> {
  const open = approval.status === "pending" && approval.expiresAt > new Date();
  const page = await html`<!doctype html>
    <html lang="en">
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>Perdure</title>
      ${raw(`<style>${style}</style>`)} ${open ? form(approval) : html`<p>This request is no longer open.</p>`}
      <output></output>
      ${raw(`<script>${script}</script>`)}
    </html>`;
  return new Response(page.toString(), { status: open ? 200 : 410, headers });
}
