// Helpers that every screen uses.

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Listens on the document, so that the handler also serves elements that are added later. */
export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handler(target, event);
  });
}

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Sends JSON and gives the JSON answer. An error has a `status` only if the server answered. */
export async function post(url, body) {
  let response, answer;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Error("The server did not answer.");
  }
  if (!response.ok) throw Object.assign(new Error(answer.message), { status: response.status });
  return answer;
}

/** A JSON value in the browser's storage, apart for each reviewer. Setting null removes it. */
export function stored(storage, name, initial) {
  const key = `${document.body.dataset.reviewer}/${name}`;
  return {
    get: () => JSON.parse(storage.getItem(key)) ?? structuredClone(initial),
    set: (value) => (value === null ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value))),
  };
}
