import { prose } from "../text/Text";
import { splitAt } from "./marks";

/** A line with what a search found in it marked. */
export function Snippet({ text, matches = [] }: { text: string; matches?: string[] }) {
  return (
    <bdi>{splitAt(text, matches).map((part, i) => (i % 2 ? <mark class="found">{prose(part)}</mark> : prose(part)))}</bdi>
  );
}
