import { useEffect, useState } from "preact/hooks";
import { call, explain, urlOf } from "../api/client";
import { online } from "../state/connection";

/** A ticket lasts ten minutes. This goes by the device's own clock, which need not agree with deckd's. */
const reuse = 8 * 60_000;

const issued = new Map<string, { url: string; at: number }>();

export interface Source {
  url?: string;
  failure?: string;
  /** For when the browser fails to load it: an old ticket is replaced, and with a fresh one the file is at fault. */
  onError: () => void;
}

/** The URL of one file. `place` tells its mentions apart, since the file may have changed between two. */
export function useSource(chat: string, path: string, place: string): Source {
  const key = JSON.stringify([chat, path, place]);
  const fresh = () => {
    const known = issued.get(key);
    return known && Date.now() - known.at < reuse ? known.url : undefined;
  };
  const [state, setState] = useState<{ url?: string; failure?: string }>(() => ({ url: fresh() }));
  const renew = async () => {
    try {
      const { ticket } = await call("mediaTicket", { params: { id: chat, path } });
      for (const [other, { at }] of issued) if (Date.now() - at > reuse) issued.delete(other);
      issued.set(key, { url: urlOf("getMedia", { id: chat, path, ticket }).href, at: Date.now() });
      setState({ url: fresh() });
    } catch (failure) {
      setState({ failure: explain(failure) });
    }
  };
  const connected = online.value;
  useEffect(() => {
    if (connected && !state.url) void renew();
  }, [key, connected]);
  const [renewedAt, setRenewedAt] = useState(0);
  const onError = () => {
    issued.delete(key);
    if (Date.now() - renewedAt < 60_000) return setState({ failure: "This browser cannot show it." });
    setRenewedAt(Date.now());
    void renew();
  };
  return { ...state, onError };
}

/** A file's name, without what deckd put before an upload's. */
export const fileName = (path: string) =>
  path.replace(/^.*[/\\]chat-uploads[/\\][^/\\]+[/\\][a-z2-7]{8}-(?=.)|^.*[/\\]/s, "");
