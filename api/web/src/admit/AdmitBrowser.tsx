import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Applicant, Scope } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { Facts } from "../shell/Facts";
import { Modal } from "../shell/Modal";
import { holds, me } from "../state/access";
import { say } from "../state/messages";
import { OneField } from "./OneField";
import { ScopeChoice } from "./ScopeChoice";

/** Takes the code that a new browser shows. */
export function AdmitBrowser({ onAdmitted }: { onAdmitted?: () => void }) {
  const [applicant, setApplicant] = useState<Applicant>();
  return (
    <>
      <OneField
        label="Code that the new browser shows"
        submit="Admit…"
        input={{ class: "code-field", autocomplete: "off", autocapitalize: "characters", placeholder: "XXXX-XXXX" }}
        onSubmit={async (id) => setApplicant(await call("getApplicant", { params: { id } }))}
      />
      {applicant && <Confirm applicant={applicant} onAdmitted={onAdmitted} onClose={() => setApplicant(undefined)} />}
    </>
  );
}

interface ConfirmProps {
  applicant: Applicant;
  onAdmitted?: () => void;
  onClose: () => void;
}

function Confirm({ applicant: { code, name, address }, onAdmitted, onClose }: ConfirmProps) {
  const [scope, setScope] = useState<Scope>(holds("act") ? "act" : (me.value?.scope ?? "view"));
  const command = useCommand();
  const admit = async (key: string) => {
    const device = await call("admitDevice", { params: { id: code }, body: { scope }, key });
    say(`Admitted ${device.name}.`);
    onAdmitted?.();
    onClose();
  };
  return (
    <Modal
      title="Admit this browser?"
      command={command}
      submit={{ label: "Admit", onSubmit: () => command.run(admit) }}
      onClose={onClose}
    >
      <Facts rows={{ Code: code, "Calls itself": name, Address: address }} />
      <p>Admit it only if you read the code on a screen that you trust.</p>
      <ScopeChoice value={scope} onChange={setScope} />
    </Modal>
  );
}
