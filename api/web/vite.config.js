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

export default defineConfig({
  plugins: [xtermWithoutInlineStyles],
  build: { outDir: "dist/app", modulePreload: { polyfill: false } },
});
