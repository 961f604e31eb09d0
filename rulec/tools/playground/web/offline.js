// The service worker, which keeps a copy of every file. A new release has a copy of its own, and
// takes over once no tab has the old one open, so that no page ever mixes two.

const PREFIX = `rulec ${self.registration.scope} `;
const NAME = PREFIX + RELEASE;

async function install() {
  const cache = await caches.open(NAME);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== NAME);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request) {
  const address = request.url.split(/[?#]/)[0].replace(/\/$/, "/index.html");
  const kept = await caches.match(address, { cacheName: NAME });
  // Some hosts redirect x.html to x, and a browser will not show a page that came by a redirect.
  return kept?.redirected ? new Response(kept.body, kept) : (kept ?? fetch(request));
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
