import type { Credential } from "../api/schema.gen";
import { say } from "../state/messages";

export function CopyButton({ text, label }: { text: string; label?: string }) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    say("Copied.");
  };
  return (
    <button
      type="button"
      class="link"
      aria-label={label}
      onClick={() => void copy().catch(() => say("Select it and copy it by hand."))}
    >
      Copy
    </button>
  );
}

export function Secret({ credential: { name, token } }: { credential: Credential }) {
  return (
    <div class="caution" role="status">
      <p>
        The token for {name} is shown only this once. <CopyButton text={token} />
      </p>
      <pre class="secret">{token}</pre>
    </div>
  );
}
