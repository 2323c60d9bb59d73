import { href } from "./url.js";

const TOKEN = "bpos.token";

export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(url, { body, token = localStorage.getItem(TOKEN) } = {}) {
  if (!token) throw new Failure(401, "");
  const headers = { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) };
  const sent = fetch(url, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  const response = await sent.catch(() => {
    throw new Failure(503, "The service isn't answering. Check that `bpos serve` is running.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Failure(response.status, detail ?? `The service answered ${response.status}. Its log says why.`);
}

export const get = async (path, params) => (await request(href(`api/${path}`, params))).json();
export const post = async (path, body) => (await request(`/api/${path}`, { body })).json();

/** A token is kept only once it has worked, so a bad link can't sign anyone out. */
export async function signIn(token) {
  if (!/^[!-~]+$/.test(token))
    throw new Failure(401, "That isn't a token. Paste one that `bpos token create` printed.");
  await request("/api/me", { token });
  localStorage.setItem(TOKEN, token);
}

export const signOut = () => localStorage.removeItem(TOKEN);
