import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { Failure } from "../shell/Failure";
import { Field } from "../shell/Field";
import { Pages } from "../shell/Pages";
import { may } from "../state/access";
import { topics } from "../state/topics";
import { openDialog } from "../tasks/dialog";
import { AddMemory } from "./AddMemory";
import { MemoryRow } from "./MemoryRow";
import { RepoChoice } from "./RepoChoice";

const limit = 50;

export function MemoryView() {
  const [filter, setFilter] = useState({ q: "", tags: "", repo: "" });
  const [trail, setTrail] = useState<string[]>([]);
  const q = filter.q.trim();
  const { tags, repo } = filter;
  const before = trail.at(-1);
  const load = useCallback(async () => {
    if (q) return call("searchMemories", { params: { q, tags, repo, limit } });
    return (await call("listMemories", { params: { tags, repo, limit, before } })).reverse();
  }, [q, tags, repo, before]);
  const { latest: memories, failure } = useQuery(load, topics.memory.value);
  const bind = (name: keyof typeof filter) => ({
    value: filter[name],
    onChange: (value: string) => {
      setFilter({ ...filter, [name]: value });
      setTrail([]);
    },
  });
  const none = q || tags || repo || before ? "None found." : "None. A worker is told up to five that bear on its task.";
  return (
    <section class="shelf" aria-labelledby="memory-title">
      <div class="actions">
        <h2 id="memory-title" tabIndex={-1}>
          Memory
        </h2>
        {may("addMemory") && (
          <button type="button" class="primary" aria-haspopup="dialog" onClick={() => openDialog(<AddMemory />)}>
            Add a memory
          </button>
        )}
      </div>
      <div class="pairs" role="search">
        <Field label="Search" {...bind("q")} />
        <Field label="With tags" code {...bind("tags")} />
        <RepoChoice none="Any" known={memories?.map((memory) => memory.repo)} {...bind("repo")} />
      </div>
      <Failure text={failure} />
      {memories && (
        <div class="card">
          {memories.length === 0 && <p class="quiet">{none}</p>}
          <ul class="rows">
            {memories.map((memory) => (
              <MemoryRow key={memory.id} memory={memory} />
            ))}
          </ul>
        </div>
      )}
      {!q && <Pages trail={trail} next={memories?.[limit - 1]?.id} onChange={setTrail} />}
    </section>
  );
}
