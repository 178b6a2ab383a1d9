import { useId, useState } from "preact/hooks";
import { call } from "../api/client";
import type { LinkState } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Facts } from "../shell/Facts";
import { Failure } from "../shell/Failure";
import { say } from "../state/messages";
import { Age } from "../text/Age";
import { formatSoon, plural, sentence } from "../text/format";
import { Words } from "../text/Text";
import { BoardButtons } from "./BoardButtons";
import { AdmitDialog, ReleaseDialog, Revocation, SettingsDialog } from "./dialogs";
import { refreshHardware } from "./hardware";
import { type Driven, isCableless, kinds } from "./kinds";
import { Preview } from "./Preview";

const testPatience = 15_000;
/** deckd shows the sample for six seconds. */
const afterSample = 6500;

const states: Record<LinkState, { words: string; tone: string }> = {
  up: { words: "Connected", tone: "done" },
  waiting: { words: "Waiting for it", tone: "idle" },
  down: { words: "Down", tone: "error" },
  released: { words: "Released", tone: "waiting" },
  off: { words: "Off", tone: "idle" },
};

export function DeviceCard({ device, version }: { device: Driven; version: number }) {
  const heading = useId();
  const { name, kind, hardware, link } = device;
  const { words, tone } = states[link.state];
  return (
    <article class={`card device ${tone}`} aria-labelledby={heading}>
      <div>
        <div class="title">
          <h2 id={heading}>
            <Words text={name} />
          </h2>
          <p class="standing">
            <span class="state">{words}</span> <Age at={link.since} />
          </p>
        </div>
        <p class="quiet">
          <Words text={[kinds[kind].name, hardware.address].filter(Boolean).join(" · ")} />
        </p>
      </div>
      <div class="stage">
        <Preview device={device} version={version} />
      </div>
      <Health device={device} />
      <Buttons device={device} />
    </article>
  );
}

function Health({ device: { kind, scope, hardware, link } }: { device: Driven }) {
  const model = [link.model, link.firmware].filter(Boolean).join(" · ");
  const counts = [`${link.frames} sent`, plural(link.drops, "drop"), link.discarded && `${link.discarded} discarded`];
  return (
    <div class="health">
      {link.error && (
        <p class={link.state === "down" ? "failure" : "quiet"}>
          <Words text={sentence(link.error)} />
        </p>
      )}
      {hardware.admitted && hardware.identity !== hardware.admitted && (
        <p class="caution">This is not the board that was admitted, so it only views.</p>
      )}
      <Facts
        rows={{
          ...(link.state === "released" && link.retry_at && { Until: formatSoon(Date.parse(link.retry_at)) }),
          ...(model && { Model: model }),
          ...(link.via && link.via !== hardware.address && { Via: link.via }),
          ...(kinds[kind].answers && { Scope: scope === "view" ? "view, until it is admitted" : scope }),
          Link: counts.filter(Boolean).join(" · "),
          ...(link.note && { Latest: link.note }),
        }}
      />
    </div>
  );
}

const dialogs = { Admit: AdmitDialog, Settings: SettingsDialog, Release: ReleaseDialog, Revoke: Revocation };

function Buttons({ device }: { device: Driven }) {
  const { id, name, kind, scope, link } = device;
  const [open, setOpen] = useState<keyof typeof dialogs>();
  const [testing, retaking] = [useCommand(), useCommand()];
  const Dialog = open && dialogs[open];
  const opener = (dialog: keyof typeof dialogs, label: string = dialog) => (
    <button type="button" aria-haspopup="dialog" onClick={() => setOpen(dialog)}>
      {label}
    </button>
  );
  const test = async () => {
    await call("testHardware", { params: { id }, signal: AbortSignal.timeout(testPatience) });
    say(`${name} has the test picture.`);
    refreshHardware();
    setTimeout(refreshHardware, afterSample);
  };
  const takeBack = () => call("releaseHardware", { params: { id }, body: { seconds: 0 } });
  return (
    <>
      <Failure text={testing.failure || retaking.failure} />
      <div class="actions">
        {kinds[kind].answers && opener("Admit", scope === "view" ? "Admit" : "Scope")}
        {link.state === "released" ? (
          <button type="button" onClick={() => retaking.run(takeBack)}>
            Take the port back
          </button>
        ) : (
          <>
            <button type="button" aria-disabled={testing.running} onClick={() => testing.run(test)}>
              {testing.running ? "Testing…" : "Test"}
            </button>
            {kind === "serial" && !isCableless(device) && opener("Release", "Release for flashing")}
          </>
        )}
        {kinds[kind].address && opener("Settings")}
        {/* What only one kind can do goes here. */}
        <BoardButtons device={device} />
        {opener("Revoke")}
      </div>
      {Dialog && <Dialog device={device} onClose={() => setOpen(undefined)} />}
    </>
  );
}
