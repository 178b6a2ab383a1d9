import { useEffect, useState } from "preact/hooks";
import { attempt } from "../state/messages";

/** Black on white in either theme, with the margin that the standard asks for. */
export function QrCode({ text }: { text: string }) {
  const [rows, setRows] = useState<boolean[][]>([]);
  useEffect(() => attempt(import("uqr").then(({ encode }) => setRows(encode(text, { border: 4 }).data))), [text]);
  if (rows.length === 0) return <div class="qr" />;
  const modules = rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" role="img" aria-label="QR code" viewBox={`0 0 ${rows.length} ${rows.length}`}>
      <path d={modules.join("")} />
    </svg>
  );
}
