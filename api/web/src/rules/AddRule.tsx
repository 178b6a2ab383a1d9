import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useCommand } from "../api/useCommand";
import { Select } from "../shell/Select";
import { Words } from "../text/Text";
import { CodeField } from "./CodeField";

const effects = [
  ["allow", "Allow"],
  ["deny", "Deny"],
] as const;

// No path is written so.
const everywhere = "everywhere";

export function AddRule({ projects, onAdded }: { projects: string[]; onAdded: () => void }) {
  const [effect, setEffect] = useState<"allow" | "deny">("allow");
  const [pattern, setPattern] = useState("");
  const [chosen, setChosen] = useState<string>();
  const { running, failure, run } = useCommand();
  // An allow never reaches everywhere, or into one of several projects, without a choice.
  const where = chosen ?? (effect === "deny" ? everywhere : projects.length === 1 ? (projects[0] ?? "") : "");
  const places = [["", "Choose"], ...projects.map((path) => [path, path] as const), [everywhere, "Everywhere"]] as const;
  const add = async (key: string) => {
    const reach = where === everywhere ? { everywhere: true } : { project: where };
    await call("addRule", { body: { effect, pattern, ...reach }, key });
    setPattern("");
    setChosen(undefined);
    onAdded();
  };
  return (
    <section class="card" aria-labelledby="add-rule-title">
      <h2 id="add-rule-title">Add a rule</h2>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run(add);
        }}
      >
        <CodeField label="Pattern" placeholder="go test *" value={pattern} onChange={setPattern} />
        <Select label="Effect" value={effect} options={effects} onChange={setEffect} />
        <Select label="Where" value={where} options={places} onChange={setChosen} />
        <button type="submit" class="primary" aria-disabled={running}>
          Add
        </button>
      </form>
      {failure && (
        <p class="failure" role="alert">
          <Words text={failure} />
        </p>
      )}
      <p class="quiet">
        In a command, <code>*</code> stands for any arguments but flags, and <code>**</code> for any at all. Other
        tools: <code>edit:docs/**</code>, <code>read:.env</code>, <code>fetch:go.dev</code>,{" "}
        <code>mcp:server/tool</code>.
      </p>
    </section>
  );
}
