import type { NewRule, Verdict } from "../api/schema.gen";
import { Exact, Words } from "../text/Text";

export const tones: Record<Verdict, string> = { allow: "done", deny: "error", ask: "waiting" };

export function RuleText({ rule: { effect, pattern, project }, note }: { rule: NewRule; note: string }) {
  return (
    <div class={`grow ${tones[effect]}`}>
      <p>
        <span class="state">{effect === "allow" ? "Allow" : "Deny"}</span> <Exact text={pattern} />
      </p>
      <p class="quiet">
        <Words text={project ?? "Everywhere"} /> · {note}
      </p>
    </div>
  );
}
