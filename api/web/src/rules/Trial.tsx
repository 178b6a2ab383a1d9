import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { RuleTest, RuleTrial } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Select } from "../shell/Select";
import { prose, Words } from "../text/Text";
import { CodeField } from "./CodeField";
import { RuleText, tones } from "./RuleText";

export function Trial({ projects, version }: { projects: string[]; version: number }) {
  const [text, setText] = useState("");
  const [folder, setFolder] = useState(projects[0] ?? "");
  const [asked, setAsked] = useState<RuleTest>();
  const load = useCallback(async () => asked && call("testRules", { body: asked }), [asked]);
  const { data, failure } = useQuery(load, version);
  const current = asked?.call === text && asked.folder === folder;
  const places = [...projects.map((path) => [path, path] as const), ["", "No project"]] as const;
  return (
    <section class="card" aria-labelledby="trial-title">
      <h2 id="trial-title">Test a call</h2>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setAsked({ call: text, folder });
        }}
      >
        <CodeField label="Call" placeholder="go test ./... && git push" value={text} onChange={setText} />
        <Select label="Project" value={folder} options={places} onChange={setFolder} />
        <button type="submit">Test</button>
      </form>
      <div role="status" class="trial">
        {current && failure && (
          <p class="failure">
            <Words text={failure} />
          </p>
        )}
        {current && data && <Outcome trial={data} />}
      </div>
    </section>
  );
}

function Outcome({ trial: { verdict, why, rules, gaps } }: { trial: RuleTrial }) {
  const [headline, meaning] = {
    allow: ["Allowed.", "If the agent asks, deckd allows it."],
    deny: ["Denied.", "deckd refuses it, whether or not the agent asks."],
    ask: ["Up to you.", `If the agent asks, it goes to you, because ${why}.`],
  }[verdict] as [string, string];
  return (
    <>
      <p class={tones[verdict]}>
        <span class="state">{headline}</span> <Quoting text={meaning} />
      </p>
      {rules.map((rule) => (
        <RuleText key={rule.id} rule={rule} note={rule.id} />
      ))}
      {gaps.length > 0 && <h3>Where a deny is not enforced</h3>}
      {gaps.map(({ agent, why, fix }) => (
        <p key={`${agent ?? ""} ${why}`} class={fix ? "caution" : "quiet"}>
          <strong>{agent ?? "All agents"}:</strong> <Quoting text={fix ? `${why}; ${fix}.` : `${why}.`} />
        </p>
      ))}
    </>
  );
}

/** Shows what deckd has put in backticks as code. */
function Quoting({ text }: { text: string }) {
  return text.split("`").map((part, i) => (i % 2 ? <code key={i}>{prose(part)}</code> : prose(part)));
}
