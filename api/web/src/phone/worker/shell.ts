declare const self: ServiceWorkerGlobalScope;

/** The page's files and the hash of them all, which vite.config.js fills in. */
declare const BUILT: { build: string; files: string[] };

const { build, files } = BUILT;

/** A network that swallows packets gives no error, only silence. */
const patience = 3000;

/** Keeps the page's own files, so that it opens without deckd. No other request passes through here. */
export function keepShell() {
  self.addEventListener("install", (event) => event.waitUntil(store()));
  self.addEventListener("activate", (event) => event.waitUntil(dropOthers()));
  self.addEventListener("fetch", (event) => {
    const { origin, pathname } = new URL(event.request.url);
    if (origin !== location.origin || event.request.method !== "GET" || !files.includes(pathname)) return;
    event.respondWith(pathname.startsWith("/assets/") ? keptFirst(pathname) : freshFirst(pathname));
  });
}

async function store() {
  await (await caches.open(build)).addAll(files);
  await self.skipWaiting();
}

async function dropOthers() {
  for (const name of await caches.keys()) if (name !== build) await caches.delete(name);
  await self.clients.claim();
}

const kept = (path: string) => caches.match(path, { cacheName: build });

/** For files whose names hold a hash of their content. */
async function keptFirst(path: string): Promise<Response> {
  return (await kept(path)) ?? fetch(path);
}

async function freshFirst(path: string): Promise<Response> {
  // A proxy may redirect to its own login.
  const fresh = fetch(path, { redirect: "manual" });
  const silence = new Promise<undefined>((resolve) => setTimeout(resolve, patience));
  const response = await Promise.race([fresh.catch(() => undefined), silence]);
  // A proxy answers 502 while deckd is down.
  if (response && response.status < 500) return response;
  return (await kept(path)) ?? fresh;
}
