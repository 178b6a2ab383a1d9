import { batch, signal } from "@preact/signals";
import { call, explain, Refusal } from "../api/client";
import { keepToken, token } from "../api/token";
import { warn } from "../state/messages";

export const redeeming = signal(false);
export const linkFailure = signal("");
/** This browser has just got in by a code or the password, and has yet to be set up. */
export const justAdmitted = signal(false);

/** Holds the token of the code that is shown. It outlasts the page, which a phone may drop while its owner types the code elsewhere. */
export const applicationKey = "deckd.application";

const systems = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Windows: /Windows/, Mac: /Mac/, Linux: /Linux/ };
const browsers = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };

/** What this browser tells deckd that it is, such as "iPhone Safari". */
export function ownName(): string {
  const first = (names: Record<string, RegExp>) =>
    Object.entries(names).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0] ?? "";
  // An iPad says that it is a Mac.
  const system = first(systems) === "Mac" && navigator.maxTouchPoints > 1 ? "iPad" : first(systems);
  return `${system} ${matchMedia("(display-mode: standalone)").matches ? "app" : first(browsers)}`;
}

export function enter(newToken: string, setUp = true) {
  const replaced = token.value;
  localStorage.removeItem(applicationKey);
  batch(() => {
    keepToken(newToken);
    linkFailure.value = "";
    justAdmitted.value = setUp;
  });
  // Nothing holds the old token now, so failing to revoke it only leaves a row among the devices.
  if (replaced && replaced !== newToken) call("signOut", { bearer: replaced }).catch(() => undefined);
}

export async function pair(code: string) {
  enter((await call("pair", { body: { code, name: ownName() }, bearer: null })).token);
}

async function logIn(code: string) {
  enter((await call("redeemLogin", { body: { code, name: ownName() }, bearer: null })).token, false);
}

const links = [
  { key: "login", redeem: logIn, spent: "That login link was already used, or has expired." },
  { key: "pair", redeem: pair, spent: "That pairing was already used, or has ended." },
];

/** Signs in with a login link or a pairing's QR code, also one that is pasted into an open tab. */
export function redeemLinks() {
  const look = () => {
    const fragment = new URLSearchParams(location.hash.slice(1));
    const link = links.find(({ key }) => fragment.has(key));
    if (!link) return;
    history.replaceState(null, "", location.pathname);
    if (fragment.get("to") === "panel") location.replace("#/panel");
    redeeming.value = true;
    link
      .redeem(fragment.get(link.key) ?? "")
      .catch((failure: unknown) => {
        const why = failure instanceof Refusal && failure.code === "unauthorized" ? link.spent : explain(failure);
        if (token.value) warn(why);
        else linkFailure.value = why;
      })
      .finally(() => (redeeming.value = false));
  };
  look();
  addEventListener("hashchange", look);
}
