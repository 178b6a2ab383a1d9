/** Cuts text at the parts to mark, which then stand at the odd places. */
export function splitAt(text: string, parts: string[]): string[] {
  const literals = parts
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return literals.length ? text.split(new RegExp(`(${literals.join("|")})`)) : [text];
}

/** Highlights parts of what an element shows without touching its nodes, and returns the first. */
export function highlight(element: Element, parts: string[]): Range | undefined {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    let at = 0;
    for (const [i, { length }] of splitAt(node.nodeValue ?? "", parts).entries()) {
      if (i % 2) {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + length);
        ranges.push(range);
      }
      at += length;
    }
  }
  if ("highlights" in CSS) CSS.highlights.set("found", new Highlight(...ranges.slice(0, 1000)));
  return ranges[0];
}
