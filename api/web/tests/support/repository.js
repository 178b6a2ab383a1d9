import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Makes a project a repository with one old commit, and then changes it. */
export function changedRepository(daemon, project) {
  const dir = join(daemon.home, project);
  const write = (name, text) => writeFileSync(join(dir, name), text);
  const env = { ...daemon.env, GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: dir, env });
  mkdirSync(dir, { recursive: true });
  write("cart.go", "package cart\n\nconst limit = 3\n\nfunc Total() int {\n\treturn 0\n}\n");
  write("old.txt", "gone\n");
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "-m", "Start");
  write("cart.go", "package cart\n\nconst limit = 5\n\nfunc Total() int {\n\treturn 0\n}\n");
  write("notes.md", "<b>Totals</b> are \u202ewrong\n");
  rmSync(join(dir, "old.txt"));
  return { dir, write };
}
