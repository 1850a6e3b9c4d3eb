import { contract } from "./contract.ts";
import { startTelegram } from "./mocks/telegram.ts";

await contract({ telegram: () => startTelegram("webhook"), polled: () => startTelegram("poll") });
