// Draws the view that the URL names.
import { Failure, get, signIn } from "./api.js";
import { fill, reveal } from "./dom.js";
import { bindings } from "./keys.js";
import { drawBar } from "./parts/bar.js";
import { signInForm } from "./parts/signin.js";
import { failed, loading } from "./parts/states.js";
import { go, params, viewName } from "./url.js";
import { views } from "./views.js";

const RETRY_MS = 2000;
const SLOW_MS = 250;
const main = document.getElementById("view");
let visit = new AbortController();
let me = null;

async function show({ isRetry = false } = {}) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const after = (ms, action) => setTimeout(() => signal.aborted || action(), ms);
  const view = views.get(viewName());
  const page = { params: params(), signal, keys: [], title: view?.title ?? "Not found", onShown: null };
  const slow = !isRetry && after(SLOW_MS, () => document.body.classList.add("slow"));
  delete document.body.dataset.ready;
  bindings.view = [];
  if (!main.children.length) fill(main, loading());

  let content;
  try {
    const [who, data] = await Promise.allSettled([me ?? get("me"), view?.load(page.params)]);
    if (signal.aborted) return;
    me = page.me = who.value;
    if (who.reason ?? data.reason) throw who.reason ?? data.reason;
    if (!view) throw new Failure(404, "The explorer has no page at this address.");
    content = view.draw(data.value, page);
  } catch (error) {
    if (!(error instanceof Failure)) reportError(error);
    if (error.status === 503) after(RETRY_MS, () => show({ isRetry: true }));
    if (error.status === 401) [me, page.title] = [null, "Sign in"];
    content = error.status === 401 ? signInForm(error.message, restart) : failed(error);
  } finally {
    clearTimeout(slow);
  }
  present(content, page);
}

function present(content, page) {
  const focused = document.activeElement.id;
  drawBar(me, restart);
  fill(main, content);
  document.title = reveal(`${page.title} · bpos`);
  (document.getElementById(focused) ?? main).focus({ preventScroll: true });
  bindings.view = page.keys;
  page.onShown?.();
  document.body.classList.remove("slow");
  document.body.dataset.ready = "true";
}

function restart() {
  me = null;
  return show();
}

async function arrive() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return show();
  history.replaceState(null, "", location.pathname + location.search);
  const { href } = location;
  for (;;) {
    const error = await signIn(token).catch((error) => error);
    if (error?.status !== 503 || location.href !== href) {
      await restart();
      if (error && !me) present(signInForm(error.message, restart), { title: "Sign in", keys: [] });
      return;
    }
    fill(main, failed(error));
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
addEventListener("popstate", arrive);
addEventListener("storage", (event) => event.key === "bpos.token" && restart());
arrive();
