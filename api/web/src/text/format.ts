const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const crumbs = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export const formatCount = (count: number) => compact.format(count);
export const formatWhole = (count: number) => count.toLocaleString("en");
export const formatTime = (at: string | number) => timeOfDay.format(new Date(at));
export const formatDay = (at: string | number) => day.format(new Date(at));
export const formatMoment = (at: string | number) => `${formatDay(at)}, ${formatTime(at)}`;

/** A moment near now, with its day unless that is today. */
export const formatSoon = (at: string | number) =>
  (formatDay(at) === formatDay(Date.now()) ? formatTime : formatMoment)(at);

export const plural = (count: number, noun: string) => `${formatWhole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Less than a cent keeps two digits, so that no cost passes for nothing. */
export const formatDollars = (usd: number) => (usd > 0 && usd < 0.01 ? crumbs : cents).format(usd);

export const formatBytes = (bytes: number) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${formatWhole(Math.round(bytes / 1e6))} MB`;

export const projectName = (path: string) => path.replace(/^.*[/\\](?=.)/s, "");

/** A span to come, in its two largest units. */
export function formatSpan(millis: number): string {
  const minutes = Math.max(1, Math.ceil(millis / 60_000));
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.floor(minutes / (24 * 60))} d ${Math.floor(minutes / 60) % 24} h`;
}

export function formatAge(millis: number): string {
  const minutes = Math.floor(millis / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)}h`;
  return `${Math.floor(minutes / (24 * 60))}d`;
}

export function formatDuration(millis: number): string {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 60_000) return `${(millis / 1000).toFixed(1)} s`;
  return `${Math.floor(millis / 60_000)} min ${Math.floor((millis % 60_000) / 1000)} s`;
}

/** Makes a sentence of one of deckd's messages. */
export const sentence = (message: string) =>
  `${message.replace(/^(?!deck|tmux|opencode)./, (first) => first.toUpperCase())}.`;

/** A command as a POSIX shell takes it. */
export const shellWords = (words: string[]) =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
