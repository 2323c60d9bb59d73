// The URL holds all that a view needs to be drawn again.

export function href(path, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value != null && value !== "");
  return given.length ? `/${path}?${new URLSearchParams(given)}` : `/${path}`;
}

export const viewName = () => location.pathname.slice(1) || "graph";
export const params = () => Object.fromEntries(new URLSearchParams(location.search));

/** This view's URL, with some parameters changed. */
export const here = (changes) => href(viewName(), { ...params(), ...changes });

export function go(url) {
  if (url !== location.pathname + location.search) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Put a change that the view has already drawn into the URL. */
export function note(changes, { replace = false, state = null } = {}) {
  const isSame = here(changes) === here({});
  history[replace || isSame ? "replaceState" : "pushState"](state, "", here(changes));
}
