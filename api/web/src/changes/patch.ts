export interface Line {
  kind: "hunk" | "added" | "removed" | "same" | "note";
  /** With its mark. */
  text: string;
  /** In the new file, or for a removed line in the old one. */
  number?: number;
}

/** Numbers the lines of unified hunks. */
export function linesOf(patch: string): Line[] {
  let before = 0;
  let after = 0;
  return patch
    .replace(/\n$/, "")
    .split("\n")
    .map((text) => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (hunk) {
        [before, after] = [Number(hunk[1]), Number(hunk[2])];
        return { kind: "hunk", text };
      }
      if (text.startsWith("\\")) return { kind: "note", text };
      if (text.startsWith("+")) return { kind: "added", text, number: after++ };
      if (text.startsWith("-")) return { kind: "removed", text, number: before++ };
      before++;
      return { kind: "same", text, number: after++ };
    });
}
