import type { Token } from "marked";

/** Ends the emphasis or code that the last line has begun, so that its marks never show. */
export function closeMarks(text: string): string {
  const whole = text.replace(/(?<![*`])[*`]{1,2}$/, "");
  const odd = (within: string, marks: RegExp) => (within.match(marks)?.length ?? 0) % 2 === 1;
  const line = whole.slice(whole.lastIndexOf("\n") + 1);
  if (odd(whole, /^ *(?:```|~~~)/gm) || line.includes("```")) return whole;
  const closed = odd(line, /`/g) ? "`" : "";
  const bold = odd((line + closed).replace(/`[^`]*`/g, ""), /\*\*/g);
  return bold ? `${whole.trimEnd()}${closed}**` : whole + closed;
}

/**
 * Says how many of a text's tokens no later text can change, and how long they are.
 * The last two can: a line that follows a list may yet become one of its items.
 */
export function settledPart(text: string, tokens: Token[]): { count: number; length: number } {
  const count = tokens.flatMap(({ type }, i) => (type === "space" ? [] : i)).at(-2) ?? 0;
  const rest = tokens
    .slice(count)
    .map(({ raw }) => raw)
    .join("");
  return count > 0 && text.endsWith(rest) ? { count, length: text.length - rest.length } : { count: 0, length: 0 };
}
