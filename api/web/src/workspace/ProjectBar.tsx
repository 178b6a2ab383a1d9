import { useCallback, useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import type { ProbedServer } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Modal } from "../shell/Modal";
import { may } from "../state/access";
import { visible } from "../state/clock";
import { topics } from "../state/topics";
import { wide } from "../state/width";
import { projectName } from "../text/format";
import { Exact } from "../text/Text";
import { show } from "./runs";

const probeEvery = 5000;

/** A server on deckd's loopback is reached under the name by which this page reached deckd. */
function linkTo({ url }: ProbedServer): string {
  const link = URL.parse(url);
  if (link && /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?])$/.test(link.hostname)) link.hostname = location.hostname;
  return link?.href ?? url;
}

export function ProjectBar({ dir }: { dir: string }) {
  const load = useCallback(() => call("listServers", { params: { dir } }), [dir]);
  const { data: [server] = [], reload } = useQuery(load, topics.servers.value);
  const probing = server !== undefined && visible.value;
  useEffect(() => {
    const timer = probing ? setInterval(reload, probeEvery) : undefined;
    return () => clearInterval(timer);
  }, [probing, reload]);
  const [asking, setAsking] = useState(false);
  if (!server) return null;

  const status = server.running ? "Dev server is running" : "Dev server is down";
  const dot = <span class={`server-dot ${server.running ? "done" : "idle"}`} role="img" aria-label={status} title={status} />;
  const ask = () => setAsking(true);
  return (
    <div class="project-bar" role="group" aria-label="Dev server">
      {wide.value ? (
        <>
          {dot}
          <span class="quiet">Dev server</span>
          <Open server={server} />
          {verbFor(server) && (
            <button type="button" aria-haspopup="dialog" onClick={ask}>
              {verbFor(server)}
            </button>
          )}
        </>
      ) : (
        <button type="button" class="icon" aria-haspopup="dialog" onClick={ask}>
          {dot}
        </button>
      )}
      {asking && <ServerDialog server={server} onClose={() => setAsking(false)} />}
    </div>
  );
}

function verbFor({ restartable, running }: ProbedServer): string {
  if (!restartable || !may("restartServer")) return "";
  return running ? "Restart" : "Start";
}

function Open({ server }: { server: ProbedServer }) {
  return (
    <a class="button" href={linkTo(server)} target="_blank" rel="noreferrer">
      Open
    </a>
  );
}

function ServerDialog({ server, onClose }: { server: ProbedServer; onClose: () => void }) {
  const command = useCommand();
  const { project, running } = server;
  const label = verbFor(server);
  const onSubmit = () => command.run((key) => call("restartServer", { body: { project }, key }).then(show).then(onClose));
  return (
    <Modal
      title={`Dev server of ${projectName(project)}`}
      onClose={onClose}
      command={command}
      submit={label ? { label, onSubmit } : undefined}
    >
      <div class="actions">
        <p class="grow">
          It is {running ? "running" : "down"} at <Exact text={linkTo(server)} />
        </p>
        <Open server={server} />
      </div>
      {server.command && (
        <pre class="command">
          <Exact text={server.command} />
        </pre>
      )}
    </Modal>
  );
}
