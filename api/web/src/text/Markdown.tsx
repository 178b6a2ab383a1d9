import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { CopyButton } from "../admit/Secret";
import { closeMarks, settledPart } from "./growing";
import { Exact, Words } from "./Text";

type Known = MarkedToken | { type: "untamed"; raw: string };

// The lexer recurses on nesting, and its time grows faster than the number of marks.
const deepNesting = /^(?:[ \t]*(?:>|[*+-][ \t]|\d+[.)][ \t])){12}|^[ \t]{80}/m;
const marksPerParagraph = 600;

function isTame(text: string): boolean {
  return (
    !deepNesting.test(text) &&
    text.split(/\n\s*\n/).every((part) => (part.match(/[*_~[<`]/g)?.length ?? 0) <= marksPerParagraph)
  );
}

interface Props {
  text: string;
  /** More text is coming. Only its last parts are then read again. */
  growing?: boolean;
  /** Code can be copied, and web addresses opened. */
  rich?: boolean;
}

const nothingSettled = { source: "", nodes: [] as ComponentChildren[] };

/** Light Markdown, built as nodes. HTML stays text, links show their address, and nothing is fetched. */
export function Markdown({ text, growing = false, rich = false }: Props) {
  const settled = useRef(nothingSettled);
  return useMemo(() => {
    const source = text.replace(/\r\n?/g, "\n");
    const known = growing && source.startsWith(settled.current.source) ? settled.current : nothingSettled;
    const rest = growing ? closeMarks(source.slice(known.source.length)) : source;
    const tokens: Token[] = isTame(rest) ? Lexer.lex(rest) : [{ type: "untamed", raw: rest }];
    const fresh = nodes(tokens, rich);
    const { count, length } = settledPart(rest, tokens);
    if (growing)
      settled.current = {
        source: known.source + rest.slice(0, length),
        nodes: known.nodes.concat(fresh.slice(0, count)),
      };
    return <div class="markdown">{known.nodes.concat(fresh)}</div>;
  }, [text, growing, rich]);
}

function nodes(tokens: Token[], rich: boolean): ComponentChildren[] {
  return (tokens as Known[]).map((token) => node(token, rich));
}

function node(token: Known, rich: boolean): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p dir="auto">{nodes(token.tokens, rich)}</p>;
    case "heading": // Not a real heading, since an agent's levels would break the page's outline.
      return <p class="heading">{nodes(token.tokens, rich)}</p>;
    case "blockquote":
      return <blockquote>{nodes(token.tokens, rich)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li>{nodes(item.tokens, rich)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return table(token, rich);
    case "untamed":
      return (
        <p>
          <Words text={token.raw} />
        </p>
      );
    case "code":
      return (
        <div class="copyable">
          <pre>
            <Exact text={token.text} />
          </pre>
          {rich && <CopyButton text={token.text} label="Copy the code" />}
        </div>
      );
    case "image": // Its block shows a file of the chat's below the text.
    case "link":
      return rich ? link(token) : <Words text={token.raw} />;
    case "codespan":
      return (
        <code>
          <Exact text={token.text} />
        </code>
      );
    case "strong":
      return <strong>{nodes(token.tokens, rich)}</strong>;
    case "em":
      return <em>{nodes(token.tokens, rich)}</em>;
    case "del":
      return <del>{nodes(token.tokens, rich)}</del>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "text":
      return token.tokens ? nodes(token.tokens, rich) : <Words text={decodeEntities(token.text)} />;
    case "escape":
      return token.text;
    default:
      return <Words text={token.raw} />;
  }
}

const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

/** The page's policy keeps the browser's own decoder out of reach, so this has the few that agents write. */
const decodeEntities = (text: string) =>
  text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (whole, name: string) => entities[name] ?? whole);

export const webAddress = (href: string) =>
  /^https?:\/\//i.test(href) && URL.canParse(href) ? new URL(href) : undefined;

/** Only a web address is live, and its host always shows, since the label is the agent's to choose. */
function link({ href, text, tokens }: Tokens.Link | Tokens.Image) {
  const url = webAddress(href);
  const where = url ? url.host : href;
  const plain = url ? text === href && href.startsWith(url.origin) && !url.username : text === href;
  return (
    <>
      {url && url.origin !== location.origin ? (
        <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
          {text ? nodes(tokens, false) : "Link"}
        </a>
      ) : (
        nodes(tokens, false)
      )}
      {!plain && (
        <span class="quiet">
          {" ("}
          <Exact text={where} />)
        </span>
      )}
    </>
  );
}

function table({ header, rows }: Tokens.Table, rich: boolean) {
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell) => (cell.text ? <th data-align={cell.align}>{nodes(cell.tokens, rich)}</th> : <td />))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td data-align={cell.align}>{nodes(cell.tokens, rich)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
