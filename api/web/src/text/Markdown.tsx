import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Exact, Words } from "./Text";

// The lexer recurses on nesting, and its time grows faster than the number of marks.
const deepNesting = /^(?:[ \t]*(?:>|[*+-][ \t]|\d+[.)][ \t])){12}|^[ \t]{80}/m;
const marksPerParagraph = 600;

function isTame(text: string): boolean {
  return (
    !deepNesting.test(text) &&
    text.split(/\n\s*\n/).every((part) => (part.match(/[*_~[<`]/g)?.length ?? 0) <= marksPerParagraph)
  );
}

/** Light Markdown, built as nodes. HTML stays text, links show their address, and nothing is fetched. */
export function Markdown({ text }: { text: string }) {
  return useMemo(
    () => (
      <div class="markdown">
        {isTame(text) ? (
          nodes(Lexer.lex(text))
        ) : (
          <p>
            <Words text={text} />
          </p>
        )}
      </div>
    ),
    [text],
  );
}

function nodes(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(node);
}

function node(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p dir="auto">{nodes(token.tokens)}</p>;
    case "heading": // Not a real heading, since an agent's levels would break the page's outline.
      return <p class="heading">{nodes(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{nodes(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li>{nodes(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return table(token);
    case "code":
      return (
        <pre>
          <Exact text={token.text} />
        </pre>
      );
    case "codespan":
      return (
        <code>
          <Exact text={token.text} />
        </code>
      );
    case "strong":
      return <strong>{nodes(token.tokens)}</strong>;
    case "em":
      return <em>{nodes(token.tokens)}</em>;
    case "del":
      return <del>{nodes(token.tokens)}</del>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "text":
      return token.tokens ? nodes(token.tokens) : <Words text={token.text} />;
    case "escape":
      return token.text;
    default:
      return <Words text={token.raw} />;
  }
}

function table({ header, rows }: Tokens.Table) {
  return (
    <table>
      <thead>
        <tr>{header.map((cell) => (cell.text ? <th>{nodes(cell.tokens)}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{nodes(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
