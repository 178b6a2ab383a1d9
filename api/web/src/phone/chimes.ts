import type { Alert } from "../api/schema.gen";

/** Each note is a pitch in hertz, then its start and length in seconds. */
const tunes = {
  finished: { wave: "sine", gain: 0.15, notes: [[659, 0, 0.3] as const, [880, 0.16, 0.5] as const] },
  needsYou: { wave: "square", gain: 0.08, notes: [[988, 0, 0.14] as const, [988, 0.2, 0.14] as const] },
} as const;

/** Longer than any tab trails another by. */
const claimFor = 60_000;

let audio: AudioContext | undefined;

/** A browser allows sound only after a tap or key. A phone takes that back when it sleeps. */
export function unlockChimes() {
  const unlock = ({ isTrusted }: Event) => {
    if (isTrusted && audio?.state !== "running") void (audio ??= new AudioContext()).resume();
  };
  addEventListener("click", unlock);
  addEventListener("keydown", unlock);
}

/** Of the tabs that can sound, the first to claim the alert plays it. */
export function chime({ id, kind, silent }: Alert) {
  if (silent || audio?.state !== "running") return;
  const tune = kind === "finished" ? "finished" : "needsYou";
  // Plain HTTP, as through a proxy, has no locks.
  if (!isSecureContext) {
    play(tune);
    return;
  }
  void navigator.locks.request(`chime ${id}`, { ifAvailable: true }, async (claimed) => {
    if (!claimed) return;
    play(tune);
    await new Promise((resolve) => setTimeout(resolve, claimFor));
  });
}

export function play(tune: keyof typeof tunes) {
  const { wave, gain, notes } = tunes[tune];
  audio ??= new AudioContext();
  for (const [frequency, after, length] of notes) {
    const start = audio.currentTime + after;
    const tone = new OscillatorNode(audio, { type: wave, frequency });
    const volume = new GainNode(audio, { gain: 0 });
    // A sudden edge would click.
    volume.gain.setValueAtTime(0, start);
    volume.gain.linearRampToValueAtTime(gain, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(gain / 50, start + length);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
  }
}
