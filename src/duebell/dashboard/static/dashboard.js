// Conveniences on top of pages that work without them: live refresh, the preview, and the keyboard.
"use strict";

const REFRESH_MS = 10_000;
const PENDING_REFRESH_MS = 1500;
const TYPING_PAUSE_MS = 150;
const REPEAT_MS = 3000;

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parsePage = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// The server writes times in the viewer's zone, which it learns from this cookie.
function shareZone() {
  const cookie = `duebell_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  const isShared = () => document.cookie.split("; ").includes(cookie);
  if (isShared()) return;
  document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  if (isShared() && one("main [data-live]:not(.notice)")) location.reload();
}

// Reloading then neither repeats a notice nor sends a form again.
function tidyAddress() {
  const address = new URL(location.href);
  for (const name of ["done", "n", "link"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

// What makes a node the same one after a refresh. A row is known by its first link and a form by its
// button, so that neither becomes another under the keyboard.
function identityOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("li:not([id]), tr") ? one("a", node) : node;
  const form = node.matches("form") ? [node.getAttribute("action"), node.textContent] : [];
  return [node.nodeName, node.id, node.getAttribute("class"), link?.getAttribute("href")?.split("?")[0], ...form].join();
}

// Nodes are changed in place, so that focus, selection, scrolling and open details all outlast a refresh.
function updateNode(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (!(node instanceof Element)) return void (node.data = fresh.data);
  for (const name of node.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);

  const unused = Map.groupBy(node.childNodes, identityOf);
  const children = [...fresh.childNodes].map((child) => {
    const kept = unused.get(identityOf(child))?.shift();
    if (kept) updateNode(kept, child);
    return kept ?? child;
  });
  for (const child of [...unused.values()].flat()) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    // A moved element loses its scrolling, so text that is in its way moves instead.
    while (child.parentNode === node && next !== child && next instanceof Text) next = next.nextSibling;
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

// Old good news must not pass for the present.
function markStale(textContent) {
  Object.assign(one("#refreshing span"), { textContent: "Cannot refresh", className: "bad" });
  one("#stale")?.remove();
  one("main").prepend(Object.assign(document.createElement("p"), { id: "stale", className: "notice bad", textContent }));
}

// Another tab may have signed in since. A form's token is its project's id, a dot, and the session's proof.
const tokenOf = (page) => one(".account [name=token]", page)?.value;
const projectOf = (token) => token.split(".")[0];

async function refresh() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS) });
    if (response.redirected) return location.reload(); // the session has ended
    const page = await parsePage(response);
    const token = tokenOf(page);
    if (token && projectOf(token) !== projectOf(tokenOf(document))) {
      const name = one(".account .chip", page).textContent;
      return markStale(`This browser is now signed in to the project ${name}, so this page is no longer refreshed.`);
    }
    if (response.status === 404 && token) return location.reload(); // what it shows has been deleted
    if (!response.ok || !token) throw new Error(response.statusText);
    for (const field of all("[name=token]")) field.value = token;
    const focused = document.activeElement;
    for (const region of all("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh) updateNode(region, fresh);
    }
    focused.focus({ preventScroll: true }); // its row may have changed places
    Object.assign(one("#refreshing span"), { textContent: "Refreshing", className: "" });
    one("#stale")?.remove();
  } catch {
    markStale("This page cannot be refreshed, so it may be out of date.");
  }
}

function keepFresh() {
  const toggle = one("#refreshing");
  toggle.hidden = false;
  const isWanted = () => !document.hidden && one("input", toggle).checked;
  const wait = (ms) => setTimeout(async () => {
    if (isWanted()) await refresh();
    wait(one("[data-pending]") ? PENDING_REFRESH_MS : REFRESH_MS);
  }, ms);
  wait(one("[data-pending], .notice.good") ? PENDING_REFRESH_MS : REFRESH_MS);
  document.addEventListener("visibilitychange", () => isWanted() && refresh());
}

function previewWhileTyping(form) {
  let timer;
  let latest;
  async function update() {
    const body = new URLSearchParams(new FormData(form));
    const asked = (latest = fetch(form.dataset.preview, { method: "POST", body }));
    const response = await asked.catch(() => null);
    const page = response?.ok && !response.redirected ? await parsePage(response) : null;
    if (asked !== latest) return;
    const unavailable = Object.assign(document.createElement("p"), {
      className: "notice idle",
      textContent: "No preview: the server cannot be reached, or the session has ended.",
    });
    one("#preview").replaceChildren(...(page ? page.body.childNodes : [unavailable]));
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, TYPING_PAUSE_MS);
  });
  // The list offers only what matches the text, so typing should replace it.
  one("#timeZone").addEventListener("focus", (event) => event.target.select());
}

function focusSearch() {
  const search = one("[type=search]");
  search?.focus();
  search?.select();
  return search;
}

let lastKey = "";
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input:not([type=checkbox]), textarea, select")) return;
  const follows = lastKey;
  lastKey = event.key;
  if (follows === "g") return all("[data-go]").find((link) => link.dataset.go === event.key)?.click();
  if (event.key === "j" || event.key === "k") {
    const rows = all("[data-row]");
    rows[Math.max(0, rows.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1))]?.focus();
  } else if (event.key === "/") {
    event.preventDefault();
    const list = one("[data-go=s], [data-go=e]");
    if (!focusSearch() && list) location.assign(`${list.href}#search`);
  }
}

// A double click would show only the second answer, and a new key is in the first.
const sentAt = new WeakMap();
function onSubmit(event) {
  const form = event.target;
  const isRepeat = form.method === "post" && performance.now() - sentAt.get(form) < REPEAT_MS;
  if (isRepeat || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  else sentAt.set(form, performance.now());
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // plain HTTP has no clipboard, so the viewer copies it
  }
}

document.addEventListener("keydown", onKey);
document.addEventListener("submit", onSubmit);
document.addEventListener("change", (event) => {
  // Not while arrow keys step through a menu.
  if (event.target.matches(".filters select:hover")) event.target.form.requestSubmit();
});
document.addEventListener("click", (event) => {
  if (event.target.matches("[data-copy]")) copy(event.target);
  if (event.target.matches("[data-back]")) history.back();
});

shareZone();
tidyAddress();
if (one("main [data-live]:not(.notice)")) keepFresh();
if (one("[data-preview]")) previewWhileTyping(one("[data-preview]"));
if (location.hash === "#search") focusSearch();
one("[aria-invalid]")?.focus();
