import type { PullRequest, Task } from "../api/schema.gen";
import { webAddress } from "../text/Markdown";
import { Exact } from "../text/Text";

/** What holds for the task's present commit. A pass on an older one counts for nothing. */
export function Marks({ task, lacks }: { task: Task; lacks?: boolean }) {
  const { commit, verified, approved, status } = task;
  if (!commit) return null;
  const mark = (word: string, holds: boolean) => {
    if (holds) return <span class="mark done">✓ {word}</span>;
    return (lacks === true || status === "done") && <span class="mark">not {word}</span>;
  };
  return (
    <>
      {mark("verified", verified === commit)} {mark("approved", approved === commit)}
    </>
  );
}

export function PullRequestLink({ of: { number, url, state, draft }, look }: { of: PullRequest; look?: string }) {
  const address = webAddress(url);
  const name = `Pull request ${number}, ${draft && state === "open" ? "draft" : state}`;
  if (!address)
    return (
      <span>
        {name} <Exact text={url} />
      </span>
    );
  return (
    <a class={look} href={address.href} title={address.href} target="_blank" rel="noopener noreferrer">
      {name}
    </a>
  );
}
