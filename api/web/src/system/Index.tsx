import { call } from "../api/client";
import type { Faults } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Facts } from "../shell/Facts";
import { now } from "../state/clock";
import { formatWhole } from "../text/format";
import { isScanning, Scan } from "../usage/Scanning";

const faults: Record<keyof Faults, string> = {
  unreadable: "Unreadable files",
  malformed: "Damaged records",
  torn: "Half-written last lines",
  unknown: "Unknown records",
  oversized: "Oversized lines",
  invalid_text: "Lines of invalid UTF-8",
  rewritten: "Rewritten files",
};

const loadIndex = () => call("index");

export function Index() {
  const { data, failure } = useQuery(loadIndex, now.value);
  const counts = data && {
    Conversations: data.conversations,
    Transcripts: data.transcripts,
    ...Object.fromEntries(
      Object.entries(faults)
        .map(([kind, name]) => [name, data.faults[kind as keyof Faults]] as const)
        .filter(([, count]) => count > 0),
    ),
  };
  return (
    <section class="card" aria-labelledby="index-title">
      <h2 id="index-title">Index</h2>
      {failure && <p class="failure">{failure}</p>}
      {counts && <Facts rows={Object.fromEntries(Object.entries(counts).map(([name, n]) => [name, formatWhole(n)]))} />}
      {data && isScanning(data) && <Scan status={data} />}
    </section>
  );
}
