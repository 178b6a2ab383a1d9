import { useState } from "preact/hooks";
import { CopyButton } from "../admit/Secret";
import { call } from "../api/client";
import type { AddedChannel, Channel } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { now } from "../state/clock";
import { say } from "../state/messages";
import { formatSoon } from "../text/format";
import { Words } from "../text/Text";
import { AddChannel, kindNames } from "./AddChannel";

const loadChannels = () => call("listChannels");

export function Channels({ loopback }: { loopback?: boolean }) {
  const { data, failure, reload } = useQuery(loadChannels, now.value);
  const [adding, setAdding] = useState(false);
  const [added, setAdded] = useState<AddedChannel>();
  const onAdded = (channel: AddedChannel) => {
    setAdding(false);
    setAdded(channel);
    reload();
  };
  return (
    <section class="card" aria-labelledby="channels-title">
      <h2 id="channels-title">Channels</h2>
      {failure && <p class="failure">{failure}</p>}
      {loopback && <p class="caution">deckd runs with --loopback, and sends nothing off its machine.</p>}
      {data?.length === 0 && <p class="quiet">None, so only an open page tells you that a session needs you.</p>}
      <ul class="rows">
        {data?.map((channel) => (
          <ChannelRow key={channel.id} channel={channel} onChange={reload} />
        ))}
      </ul>
      {added?.secret && (
        <div class="caution" role="status">
          <p>
            The signing secret for {added.name} is shown only this once. <CopyButton text={added.secret} />
          </p>
          <pre class="secret">{added.secret}</pre>
        </div>
      )}
      <button type="button" onClick={() => setAdding(true)}>
        Add ntfy or a webhook
      </button>
      {adding && <AddChannel onAdded={onAdded} onClose={() => setAdding(false)} />}
    </section>
  );
}

function gets({ kind, only, always }: Channel): string {
  const what = only?.map((alert) => kindNames.get(alert)).join(", ") ?? "Everything";
  return `${what}, ${kind === "desktop" ? "at the keyboard" : always ? "wherever you are" : "when you are away"}`;
}

function ChannelRow({ channel, onChange }: { channel: Channel; onChange: () => void }) {
  const { id, name, kind, target, sent_at, failed_at, last_error = "" } = channel;
  const [removing, setRemoving] = useState(false);
  const testing = useCommand();
  const removal = useCommand();
  const test = async () => {
    await call("testChannel", { params: { id } }).finally(onChange);
    say(`Sent a test to ${name}.`);
  };
  const remove = () => removal.run(() => call("removeChannel", { params: { id } }).then(onChange));
  const recovered = sent_at && failed_at && Date.parse(sent_at) >= Date.parse(failed_at);
  return (
    <li class="channel">
      <div class="grow">
        <strong>{name}</strong>{" "}
        <span class="quiet">
          {kind !== name && `${kind} · `}
          <Words text={target} />
        </span>
        <p class="quiet">
          {gets(channel)}
          {sent_at && ` · last sent ${formatSoon(sent_at)}`}
        </p>
      </div>
      <div class="actions">
        <button type="button" aria-label={`Test ${name}`} disabled={testing.running} onClick={() => testing.run(test)}>
          Test
        </button>
        {kind !== "desktop" && (
          <button type="button" aria-label={`Remove ${name}`} onClick={() => setRemoving(true)}>
            Remove
          </button>
        )}
      </div>
      {(testing.failure || failed_at) && (
        <p class={recovered && !testing.failure ? "quiet" : "failure"} role="status">
          <Words text={testing.failure || `Failed at ${formatSoon(failed_at ?? 0)}: ${last_error}`} />
        </p>
      )}
      {removing && (
        <Modal
          title={`Remove ${name}?`}
          command={removal}
          submit={{ label: "Remove", onSubmit: remove, destructive: true }}
          onClose={() => setRemoving(false)}
        >
          <p>It gets no more alerts, and deckd forgets its address.</p>
        </Modal>
      )}
    </li>
  );
}
