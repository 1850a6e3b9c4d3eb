// Keeps the app's own files, so that it opens while the server is away. It never touches the API.
const opened = () => caches.open("console");

async function page(request) {
  const cache = await opened();
  const kept = await cache.match("/");
  const response = await fetch(request).catch(() => kept ?? Response.error());
  const etag = response.headers.get("content-type")?.startsWith("text/html") && response.headers.get("etag");
  if (response.ok && etag && etag !== kept?.headers.get("etag")) {
    // Another build has other assets.
    for (const old of await cache.keys()) await cache.delete(old);
    await cache.put("/", response.clone());
  }
  return response;
}

async function asset(request) {
  const cache = await opened();
  const kept = await cache.match(request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(request);
  if (response.ok) await cache.put(request, response.clone());
  return response;
}

/** The first visit's requests were made before this worker was there to see them. */
async function keepFirstVisit() {
  const html = await (await page(new Request("/"))).text();
  await Promise.all(html.match(/(?<=")\/(assets\/|icon)[^"]+/g).map((path) => asset(new Request(path))));
}

self.addEventListener("install", (event) => event.waitUntil(keepFirstVisit().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (/^\/(assets\/|icon)/.test(pathname)) event.respondWith(asset(request));
  else if (request.destination === "document" && !/^\/(v1|healthz|readyz)|\./.test(pathname)) {
    event.respondWith(page(request));
  }
});

self.addEventListener("notificationclick", (event) => {
  const { data: path } = event.notification;
  event.notification.close();
  event.waitUntil(
    self.clients
      .matchAll()
      .then(([open]) => (open ? (open.postMessage(path), open.focus()) : self.clients.openWindow(path))),
  );
});
