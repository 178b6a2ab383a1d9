import { useState } from "preact/hooks";
import { may } from "../state/access";
import { AdmitBrowser } from "./AdmitBrowser";
import { PairDialog } from "./Pairing";
import { Password } from "./Password";

export function WaysIn({ version, onChange }: { version: unknown; onChange: () => void }) {
  const [pairing, setPairing] = useState(false);
  const closePairing = () => {
    setPairing(false);
    onChange();
  };
  return (
    <section class="card" aria-labelledby="ways-in-title">
      <h2 id="ways-in-title">Let a device in</h2>
      <AdmitBrowser onAdmitted={onChange} />
      {may("openPairing") && (
        <button type="button" onClick={() => setPairing(true)}>
          Pair with a QR code
        </button>
      )}
      {may("getPassword") && <Password version={version} onChange={onChange} />}
      {pairing && <PairDialog onClose={closePairing} />}
    </section>
  );
}
