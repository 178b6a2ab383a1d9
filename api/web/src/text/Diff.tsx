import { useMemo } from "preact/hooks";
import { Exact } from "./Text";

const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Diff({ text }: { text: string }) {
  return useMemo(() => {
    // The card names the file already. Further down, "--- x" is a removed line.
    const body = text.replace(/^--- .*\n\+\+\+ .*\n(?=@@)/, "").replace(/\n$/, "");
    return (
      <pre class="diff">
        {body.split("\n").map((line) => (
          <span class={`line ${kinds[line.charAt(0)] ?? ""}`}>
            <Exact text={`${line}\n`} />
          </span>
        ))}
      </pre>
    );
  }, [text]);
}
