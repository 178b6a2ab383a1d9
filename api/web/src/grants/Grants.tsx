import { useState } from "preact/hooks";
import { OneField } from "../admit/OneField";
import { call } from "../api/client";
import type { AssistantEndpoint, AssistantGrant } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Facts } from "../shell/Facts";
import { Failure } from "../shell/Failure";
import { Modal } from "../shell/Modal";
import { Panel } from "../shell/Panel";
import { attempt } from "../state/messages";
import { Words } from "../text/Text";
import { GrantRow } from "./GrantRow";

const load = () => Promise.all([call("getAssistantEndpoint"), call("listGrants")]);

interface Asker {
  code: string;
  grant: AssistantGrant;
}

export function Grants({ version, onChange }: { version: number; onChange: () => void }) {
  const { data, failure } = useQuery(load, version);
  const [asker, setAsker] = useState<Asker>();
  const [endpoint, grants = []] = data ?? [];
  const lookUp = async (code: string) => setAsker({ code, grant: await call("getGrantRequest", { params: { code } }) });
  return (
    <Panel title="Outside assistants">
      <Failure text={failure} />
      {endpoint && <Endpoint endpoint={endpoint} onChange={onChange} />}
      {endpoint?.on && endpoint.url && (
        <OneField
          label="Code that the assistant's page shows"
          submit="Review"
          input={{ class: "code-field", autocomplete: "off" }}
          onSubmit={lookUp}
        />
      )}
      {grants.length > 0 && (
        <ul class="rows">
          {grants.map((grant) => (
            <GrantRow key={grant.id} grant={grant} onChange={onChange} />
          ))}
        </ul>
      )}
      {asker && <Approval {...asker} onChange={onChange} onClose={() => setAsker(undefined)} />}
    </Panel>
  );
}

function Endpoint({ endpoint: { on, url }, onChange }: { endpoint: AssistantEndpoint; onChange: () => void }) {
  return (
    <div class="actions">
      {!on ? (
        <p class="grow quiet">Off. An assistant that you approve can read the briefings you share, over MCP.</p>
      ) : url ? (
        <p class="grow">
          Assistants connect to <code class="secret">{url}</code>
        </p>
      ) : (
        <p class="grow caution">No assistant can connect until deckd has an HTTPS address. Expose it under Network, or set public_url.</p>
      )}
      <button type="button" onClick={() => attempt(call("setAssistantEndpoint", { body: { on: !on } }).then(onChange))}>
        Turn {on ? "off" : "on"}
      </button>
    </div>
  );
}

function Approval({ code, grant, onChange, onClose }: Asker & { onChange: () => void; onClose: () => void }) {
  const command = useCommand();
  const onSubmit = () => command.run(() => call("approveGrant", { params: { code } }).then(onChange).then(onClose));
  return (
    <Modal title="Approve this assistant?" command={command} submit={{ label: "Approve", onSubmit }} onClose={onClose}>
      <Facts rows={{ "Calls itself": <Words text={grant.name} />, "Access goes to": grant.site, "Browser at": grant.address }} />
      <p>It can read the briefings that you share with it and leave replies, and nothing else.</p>
    </Modal>
  );
}
