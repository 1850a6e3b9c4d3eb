// Keeps the app's own files, so that it opens while the server is away. It never touches the API.
const opened = () => caches.open("console");

async function page(request) {
  const cache = await opened();
  const kept = await cache.match("/");
  const response = await fetch(request).catch(() => kept ?? Response.error());
  if (response.ok && response.headers.get("etag") !== kept?.headers.get("etag")) {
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

self.addEventListener("install", () => void self.skipWaiting());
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
