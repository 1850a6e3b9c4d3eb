// One server for the three protocols' tests.
import { after } from "node:test";
import { agUiTests } from "./ag-ui.ts";
import { aiSdkTests } from "./ai-sdk.ts";
import { chatCompletionsTests } from "./chat-completions.ts";
import { responsesTests } from "./responses.ts";
import { startWithClients } from "./support.ts";
import { tokenTests } from "./tokens.ts";

const clients = await startWithClients();
after(clients.perdure.close);
for (const tests of [chatCompletionsTests, responsesTests, aiSdkTests, agUiTests, tokenTests]) tests(clients);
