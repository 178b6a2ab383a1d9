/** The signal of a call that deckd answers within 20 s, with or without news. */
export function longPoll(stay: AbortSignal): AbortSignal {
  const call = new AbortController(); // Safari has AbortSignal.any only from 17.4.
  stay.addEventListener("abort", () => call.abort(), { signal: call.signal });
  setTimeout(() => call.abort(), 30_000);
  return call.signal;
}

/** Comes between a failed call and the next. */
export const pause = () => new Promise((resume) => setTimeout(resume, 1500));
