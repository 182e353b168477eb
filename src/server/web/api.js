// The server's API.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The token is kept for all of this browser's tabs, until the user signs out. */
export const token = {
  get: () => localStorage.getItem("token"),
  set: (value) => localStorage.setItem("token", value.trim()),
  forget: () => localStorage.removeItem("token"),
};

async function send(path, options = {}) {
  const headers = { ...options.headers, ...(token.get() && { Authorization: `Bearer ${token.get()}` }) };
  const reply = await fetch(`api/${path}`, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Refusal(0, "The server does not answer. Is it still running?");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) dispatchEvent(new Event("unauthorized"));
  const told = await reply.json().then((body) => body.plain, () => reply.statusText);
  throw new Refusal(reply.status, told.charAt(0).toUpperCase() + told.slice(1));
}

export async function get(path, signal) {
  return (await send(path, { signal })).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function text(path) {
  return (await send(path)).text();
}

export function remove(path) {
  return send(path, { method: "DELETE" });
}

/** A plain link could not carry the token. */
export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(path)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A mission's events after `seq`, in batches, until it stops. EventSource could not carry the token either. */
export async function* events(id, seq, signal) {
  const reply = await send(`missions/${id}/events?plain=true`, { signal, headers: { "Last-Event-ID": seq } });
  if (reply.status === 204) return;
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
  }
}
