// Keeps <main> current: when the store changes, and every few seconds while it holds a [data-live] element.
const typedIn = new WeakSet();
document.addEventListener("input", (event) => typedIn.add(event.target.form ?? event.target));

function isInUse(form) {
  return typedIn.has(form) || (form.contains(document.activeElement) && document.activeElement.matches("input, select"));
}

// Replaces only what differs, so that focus, scrolling and loaded images stay, and never a form that is being filled in.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const forms = old.querySelectorAll?.("form") ?? [];
  if (old.nodeName === "FORM" && fresh.nodeName === "FORM" && isInUse(old)) return;
  if (old.hasChildNodes() && old.cloneNode().isEqualNode(fresh.cloneNode())) {
    if (old.childNodes.length === fresh.childNodes.length) {
      const freshNodes = [...fresh.childNodes];
      return [...old.childNodes].forEach((node, place) => update(node, freshNodes[place]));
    }
  }
  const focused = document.activeElement;
  const freshForms = fresh.querySelectorAll?.("form") ?? [];
  forms.forEach((form, place) => isInUse(form) && freshForms[place]?.replaceWith(form));
  old.replaceWith(fresh);
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

async function text(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(8000) });
  if (response.status >= 500 || response.status === 401) throw new Error(response.status);
  return response.text();
}

let refreshed = Date.now();

async function refresh() {
  const isDue = Date.now() - refreshed >= liveSeconds() * 1000;
  if (isDue || (await text("/version")) !== document.body.dataset.version) {
    refreshed = Date.now();
    const fresh = new DOMParser().parseFromString(await text(location.href), "text/html");
    // The question may have been answered meanwhile by a screen with other scripts or rights.
    if (document.querySelector("[data-reload]") && !fresh.querySelector("[data-reload]")) return location.reload();
    const link = document.activeElement.closest("main a")?.href;
    update(document.querySelector("main"), fresh.querySelector("main"));
    if (link) [...document.querySelectorAll("main a")].find((each) => each.href === link)?.focus({ preventScroll: true });
    document.body.dataset.version = fresh.body.dataset.version;
  }
}

const liveSeconds = () => Math.min(...[...document.querySelectorAll("[data-live]")].map((each) => each.dataset.live));

(async () => {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(2, liveSeconds()) * 1000));
    if (document.hidden) continue;
    try {
      await refresh();
      document.getElementById("contact").hidden = true;
    } catch (error) {
      sayContactIsLost(error);
    }
  }
})();

// A fix in Review leads back to the list by its address, which the browser takes for a new visit.
addEventListener("pagehide", () => (sessionStorage[`scroll ${location.href}`] = scrollY));
if (document.referrer.startsWith(`${location.origin}/review`)) scrollTo(0, sessionStorage[`scroll ${location.href}`] ?? 0);
