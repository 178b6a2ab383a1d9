import { defineConfig } from "vite";

export default defineConfig({
  build: { outDir: "dist/app", modulePreload: { polyfill: false } },
});
