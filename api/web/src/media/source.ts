import { useCallback, useEffect, useRef, useState } from "preact/hooks";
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

function reusable(key: string): string | undefined {
  const known = issued.get(key);
  return known && Date.now() - known.at < reuse ? known.url : undefined;
}

/** The URL of one file. `place` tells its mentions apart, since the file may have changed between two. */
export function useSource(chat: string, path: string, place: string): Source {
  const key = JSON.stringify([chat, path, place]);
  const [{ url, failure }, setState] = useState<Omit<Source, "onError">>(() => ({ url: reusable(key) }));
  const renewedAt = useRef(0);
  const renew = useCallback(async () => {
    try {
      const { ticket } = await call("mediaTicket", { params: { id: chat, path } });
      for (const other of issued.keys()) if (!reusable(other)) issued.delete(other);
      issued.set(key, { url: urlOf("getMedia", { id: chat, path, ticket }).href, at: Date.now() });
      setState({ url: reusable(key) });
    } catch (refusal) {
      setState({ failure: explain(refusal) });
    }
  }, [chat, path, key]);
  const wanted = online.value && !url;
  useEffect(() => {
    if (wanted) void renew();
  }, [wanted, renew]);
  const onError = () => {
    issued.delete(key);
    if (Date.now() - renewedAt.current < 60_000) setState({ url, failure: "This browser cannot show it." });
    else void renew();
    renewedAt.current = Date.now();
  };
  return { url, failure, onError };
}

/** A file's name, without what deckd put before an upload's. */
export const fileName = (path: string) =>
  path.replace(/^.*[/\\]chat-uploads[/\\][^/\\]+[/\\][a-z2-7]{8}-(?=.)|^.*[/\\]/s, "");
