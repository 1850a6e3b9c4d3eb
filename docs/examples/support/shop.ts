// The shop's own server. It holds the admin key, and gives each visitor a token.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createClient } from "perdure/client";

const url = process.env.PERDURE_URL ?? "http://127.0.0.1:8710";
const port = Number(process.env.SHOP_PORT ?? 3000);
const perdure = createClient({ url, key: process.env.PERDURE_API_KEY! });
const page = readFileSync(new URL("page.html", import.meta.url));

createServer(async (request, response) => {
  if (request.url !== "/chat-token") return response.setHeader("content-type", "text/html").end(page);
  const userId = "ada"; // Take this from your own sign-in.
  try {
    const { token } = await perdure.post("/v1/tokens", { body: { userId, agent: "support", expiresIn: "5m" } });
    return response.setHeader("cache-control", "no-store").end(JSON.stringify({ url, token }));
  } catch (error) {
    console.error(error);
    return response.writeHead(502).end();
  }
}).listen(port, "127.0.0.1", () => console.log(`The shop is at http://127.0.0.1:${port}`));
