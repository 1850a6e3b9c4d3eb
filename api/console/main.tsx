import "./ui/ui.css";
import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import { navigate } from "wouter-preact/use-browser-location";
import { queries } from "./data/queries.ts";
import { App } from "./shell/app.tsx";

render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
  document.querySelector("#app")!,
);

// Browsers have service workers only on HTTPS and on loopback.
if (isSecureContext) {
  void navigator.serviceWorker.register("/sw.js");
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => navigate(data);
}
