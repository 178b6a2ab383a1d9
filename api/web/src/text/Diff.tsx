import { useMemo } from "preact/hooks";
import { Exact } from "./Text";

const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** The card names the file already. Further down, "--- x" is a removed line. */
export const linesOf = (diff: string) =>
  diff
    .replace(/^--- .*\n\+\+\+ .*\n(?=@@)/, "")
    .replace(/\n$/, "")
    .split("\n");

export function Diff({ text }: { text: string }) {
  return useMemo(() => {
    return (
      <pre class="diff">
        {linesOf(text).map((line) => (
          <span class={`line ${kinds[line.charAt(0)] ?? ""}`}>
            <Exact text={`${line}\n`} />
          </span>
        ))}
      </pre>
    );
  }, [text]);
}
