import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  // The Content-Security-Policy allows no data: URL and no inline script.
  build: { target: "esnext", cssTarget: "chrome130", assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});
