import type { ComponentChildren } from "preact";

// In code, whatever is invisible or passes for a space can change what runs.
const hiddenInCode = /((?:(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;
// Prose needs joiners, selectors and wide spaces.
const hiddenInProse = /((?:(?![\n\t\r])[\p{Cc}\u202a-\u202e\u2066-\u2069])+)/u;

function reveal(text: string, hidden: RegExp): ComponentChildren {
  const parts = text.split(hidden);
  if (parts.length === 1) return text;
  return parts.map((part, i) =>
    i % 2 ? <mark class="unprintable">{Array.from(part, codePoint).join(" ")}</mark> : part,
  );
}

function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

export const hasHidden = (text: string) => hiddenInCode.test(text);

/** A command, path or diff, with every invisible character spelled out. */
export function Exact({ text }: { text: string }) {
  return <span class="exact">{reveal(text, hiddenInCode)}</span>;
}

/** A piece of Words, for use inside one bdi element. */
export const prose = (text: string) => reveal(text, hiddenInProse);

/** Words of an agent or a user, which cannot reorder what stands around them. */
export function Words({ text }: { text: string }) {
  return <bdi>{prose(text)}</bdi>;
}
