import { useCallback, useRef, useState } from "preact/hooks";
import { BrowserRefusal, call } from "../api/client";
import type { AssistantGrant } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Failure } from "../shell/Failure";
import { Modal } from "../shell/Modal";
import { formatMoment, plural } from "../text/format";
import { Words } from "../text/Text";
import { Note } from "./Note";

/** deckd may hang up on a body that is far too large, and the browser would then give no reason. */
function within(kibibytes: number, what: string, file: File): File {
  if (file.size > kibibytes * 1024) throw new BrowserRefusal(`${what} takes at most ${kibibytes} KiB.`);
  return file;
}

interface Props {
  grant: AssistantGrant;
  onChange: () => void;
}

export function GrantRow({ grant, onChange }: Props) {
  const { id, name, state, site, address, created_at, avatar, briefings, replies } = grant;
  const command = useCommand();
  const [revoking, setRevoking] = useState(false);
  const run = (act: () => Promise<unknown>) => command.run(() => act().then(onChange));
  const share = (file: File) =>
    run(() => call("shareBriefing", { params: { id, title: file.name }, body: within(128, "A briefing", file) }));
  const portray = (file: File) => run(() => call("setAvatar", { params: { id }, body: within(512, "An avatar", file) }));
  return (
    <li class="grant" aria-label={name}>
      <Avatar key={avatar} grant={grant} />
      <span class="grow">
        <Words text={name} /> <span class="tag">{state}</span>
        <span class="quiet device-facts">
          {site} · {id} · asked from {address} on {formatMoment(created_at)}
        </span>
      </span>
      {state === "pending" ? (
        <button type="button" onClick={() => run(() => call("denyGrant", { params: { code: id } }))}>
          Deny
        </button>
      ) : (
        <span class="actions">
          {state !== "disconnected" && <Upload label="Share a file…" onChoose={share} />}
          {avatar ? (
            <button type="button" onClick={() => run(() => call("resetAvatar", { params: { id } }))}>
              Reset avatar
            </button>
          ) : (
            <Upload label="Avatar…" accept="image/png,image/jpeg,image/webp" onChoose={portray} />
          )}
          <button type="button" onClick={() => setRevoking(true)}>
            Revoke
          </button>
        </span>
      )}
      <Failure text={command.failure} />
      {[...briefings, ...replies].map((note) => (
        <Note key={note.id} grant={grant} note={note} onChange={onChange} />
      ))}
      {revoking && <Revocation grant={grant} onChange={onChange} onClose={() => setRevoking(false)} />}
    </li>
  );
}

function Avatar({ grant: { id, name, avatar } }: { grant: AssistantGrant }) {
  const { data } = useQuery(useCallback(async () => (avatar ? call("getAvatar", { params: { id } }) : null), [id, avatar]));
  const [broken, setBroken] = useState(false);
  if (data && !broken) return <img class="avatar" src={data.url} alt={`Avatar of ${name}`} onError={() => setBroken(true)} />;
  return (
    <span class="avatar" aria-hidden="true">
      {Array.from(name)[0]}
    </span>
  );
}

function Upload({ label, accept, onChoose }: { label: string; accept?: string; onChoose: (file: File) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) onChoose(file);
    currentTarget.value = ""; // So that the same file can be chosen again.
  };
  return (
    <>
      <input ref={input} type="file" hidden accept={accept} onChange={chosen} />
      <button type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
    </>
  );
}

function Revocation({ grant: { id, name, briefings, replies }, onChange, onClose }: Props & { onClose: () => void }) {
  const command = useCommand();
  const onSubmit = () => command.run(() => call("revokeGrant", { params: { id } }).then(onChange));
  return (
    <Modal
      title={`Revoke ${name}?`}
      command={command}
      submit={{ label: "Revoke for good", destructive: true, onSubmit }}
      onClose={onClose}
    >
      <p>
        Its access ends at once. This deletes {plural(briefings.length, "briefing")} and {replies.length}{" "}
        {replies.length === 1 ? "reply" : "replies"}.
      </p>
    </Modal>
  );
}
