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

async function refresh() {
  if (document.querySelector("[data-live]") || (await text("/version")) !== document.body.dataset.version) {
    const fresh = new DOMParser().parseFromString(await text(location.href), "text/html");
    // The question may have been answered meanwhile by a screen with other scripts or rights.
    if (document.querySelector("[data-reload]") && !fresh.querySelector("[data-reload]")) return location.reload();
    update(document.querySelector("main"), fresh.querySelector("main"));
    document.body.dataset.version = fresh.body.dataset.version;
  }
}

const REASONS = { 401: "You are signed out. Reload to sign in.", 503: "The server cannot reach its store." };
(async () => {
  const notice = document.getElementById("contact");
  for (;;) {
    const seconds = Math.min(2, ...[...document.querySelectorAll("[data-live]")].map((each) => each.dataset.live));
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (document.hidden) continue;
    try {
      await refresh();
      notice.hidden = true;
    } catch (error) {
      const reason = REASONS[error.message] ?? "Contact with the server is lost.";
      notice.textContent = `${reason} What you see may be out of date; trying again.`;
      notice.hidden = false;
    }
  }
})();
