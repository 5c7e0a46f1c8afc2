// Signing in and out.

import { on, one, post } from "./dom.js";

on("submit", "#sign-in", async (form, event) => {
  event.preventDefault();
  try {
    await post("/sign-in", Object.fromEntries(new FormData(form)));
    const then = new URL(new URLSearchParams(location.search).get("then") ?? "/", location.origin);
    location.replace(then.origin === location.origin ? then : "/");
  } catch (error) {
    one(".error", form).textContent = error.message;
  }
});

// Unsent corrections hold a document's text, so they do not stay in a browser that the reviewer has left.
on("click", "#sign-out", async () => {
  const drafts = Object.keys(localStorage).filter((key) => key.startsWith(`${document.body.dataset.reviewer}/`));
  if (drafts.length && !confirm("Signing out discards the corrections that you have not sent.")) return;
  try {
    await post("/sign-out", {});
  } catch (error) {
    if (error.status !== 401) return alert(`You are still signed in. ${error.message}`);
  }
  drafts.forEach((key) => localStorage.removeItem(key));
  sessionStorage.clear();
  location.replace("/sign-in");
});
