import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { defineConfig } from "vite";

// xterm.js writes style elements and attributes, which the page's policy refuses. The same rules are allowed
// through the CSS object model, so the build sends them that way: see src/terminal/styles.ts.
const rewrites = [
  { from: /createElement\("style"\)/g, to: 'createElement("adopted-style")', times: 3 },
  { from: /\.setAttribute\("style",/g, to: ".style.cssText=(", times: 1 },
];

const xtermWithoutInlineStyles = {
  name: "xterm-without-inline-styles",
  transform(code, id) {
    if (!id.endsWith("/@xterm/xterm/lib/xterm.mjs")) return null;
    for (const { from, to, times } of rewrites) {
      if (code.match(from)?.length !== times) this.error(`this xterm.js does not have ${from} ${times} times`);
      code = code.replace(from, to);
    }
    return { code, map: null };
  },
};

// Names the build by its content, and tells the page, the service worker and build.json that name.
const stampBuild = {
  name: "stamp-build",
  enforce: "post",
  generateBundle(_, { "index.html": page, "sw.js": worker, ...assets }) {
    // Not every browser runs a worker as a module.
    if (worker.imports.length > 0) this.error("the service worker must share no code with the page");
    const icons = readdirSync(`${import.meta.dirname}/public/icons`).map((name) => `icons/${name}`);
    const files = ["", "manifest.json", ...icons, ...Object.keys(assets)].map((name) => `/${name}`).sort();
    const build = createHash("sha256").update([page.source, worker.code, files].join()).digest("hex").slice(0, 16);
    page.source = page.source.replace("BUILT", build);
    worker.code = `const BUILT=${JSON.stringify({ build, files })};${worker.code}`;
    this.emitFile({ type: "asset", fileName: "build.json", source: JSON.stringify(build) });
  },
};

export default defineConfig({
  plugins: [xtermWithoutInlineStyles, stampBuild],
  build: {
    outDir: "dist/app",
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: { index: "index.html", sw: "src/phone/worker/sw.ts" },
      // A worker's address must stay the same, and its folder is its reach.
      output: { entryFileNames: ({ name }) => (name === "sw" ? "sw.js" : "assets/[name]-[hash].js") },
    },
  },
});
