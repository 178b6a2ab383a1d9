import { useState } from "preact/hooks";
import type { Request } from "../api/schema.gen";
import { Clamp } from "../text/Clamp";
import { Diff } from "../text/Diff";
import { Markdown } from "../text/Markdown";
import { Exact, Words } from "../text/Text";
import type { Entry } from "./entries";
import { Questions } from "./Questions";

interface Props {
  request: Request;
  entry: Entry;
  answerable: boolean;
}

/** Everything that a person needs in order to decide. */
export function RequestBody({ request, entry, answerable }: Props) {
  const { command, diff, input, plan, path, questions, dangers, description, cwd } = request;
  const dialog = request.kind === "dialog" ? questions?.[0] : undefined;
  const other = input ?? (command || diff || plan || path || questions ? undefined : request.summary);
  return (
    <>
      {path && !plan && (
        <p class="path">
          <Exact text={path} />
        </p>
      )}
      {command && (
        <Clamp whole="the whole command">
          <pre class="command">
            <Exact text={command} />
          </pre>
        </Clamp>
      )}
      {other && (
        <Clamp whole="all of the input">
          <pre>
            <Exact text={other} />
          </pre>
        </Clamp>
      )}
      {diff && (
        <Clamp whole="the whole diff">
          <Diff text={diff} />
        </Clamp>
      )}
      {plan && <Plan text={plan} />}
      {dialog && (
        <Clamp whole="the whole dialog">
          <pre>
            <Words text={dialog.text} />
          </pre>
        </Clamp>
      )}
      {questions && !dialog && <Questions questions={questions} entry={entry} disabled={!answerable} />}
      {(description || (command && cwd)) && (
        <p class="context quiet">
          {command && cwd && (
            <span>
              in <Exact text={cwd} />
            </span>
          )}
          {description && <Words text={description} />}
        </p>
      )}
      {request.danger && (
        <div class="dangers">
          <span class="badge">Dangerous</span>
          <ul aria-label="Why this is dangerous">
            {dangers?.map((danger) => (
              <li>
                <Words text={danger} />
              </li>
            ))}
          </ul>
        </div>
      )}
      {request.clipped && (
        <p class="caution">
          This is too long to show whole, and allowing it also allows the part you cannot see. Read it in the terminal.
        </p>
      )}
    </>
  );
}

/** Markdown can leave text out, such as a table's extra cells, so the source is one press away. */
function Plan({ text }: { text: string }) {
  const [source, setSource] = useState(false);
  return (
    <div class="plan">
      <button type="button" class="link" onClick={() => setSource(!source)}>
        {source ? "Formatted" : "Source"}
      </button>
      <Clamp whole="the whole plan">
        {source ? (
          <pre>
            <Exact text={text} />
          </pre>
        ) : (
          <Markdown text={text} />
        )}
      </Clamp>
    </div>
  );
}
