// @ts-check
const { spawn } = require("node:child_process");
const { chmodSync, statSync } = require("node:fs");
const { join } = require("node:path");

const program = join(__dirname, process.platform === "win32" ? "deckkeys.exe" : "deckkeys");
if (!(statSync(program).mode & 0o100)) chmodSync(program, 0o755); // Unpacking may drop the mode.
const [address = "127.0.0.1", port = "3906"] = process.argv.slice(2);
// The program ends when its input closes, so it cannot outlive this process.
spawn(program, ["ulanzi", address, port], { stdio: ["pipe", "inherit", "inherit"], windowsHide: true })
  .on("exit", (code) => process.exit(code ?? 1));
