import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: {
    target: "esnext",
    cssTarget: "chrome130",
    license: { fileName: "THIRD-PARTY-LICENSES.md" },
    // The Content-Security-Policy allows no data: URL and no inline script.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
  },
});
