import { batch, signal } from "@preact/signals";
import { call, explain, type Operation, Refusal } from "../api/client";
import { type Principal, routes, type Scope } from "../api/schema.gen";
import { keepToken, token } from "../api/token";
import { warn } from "./messages";

/** Who this browser is; unknown until deckd has said. */
export const me = signal<Principal | undefined>(undefined);
export const redeeming = signal(false);
export const loginFailure = signal("");

const ladder: string[] = ["view", "answer", "act", "admin"];

export function holds(scope: Scope | ""): boolean {
  return ladder.indexOf(me.value?.scope ?? "") >= ladder.indexOf(scope);
}

export function may(op: Operation): boolean {
  return holds(routes[op].scope);
}

/** Signs in with a login link, also one that is pasted into an open tab. */
export function redeemLoginLinks() {
  const look = () => {
    const code = new URLSearchParams(location.hash.slice(1)).get("login");
    if (code === null) return;
    history.replaceState(null, "", location.pathname);
    void redeem(code);
  };
  look();
  addEventListener("hashchange", look);
}

async function redeem(code: string) {
  const replaced = token.value;
  redeeming.value = true;
  try {
    const credential = await call("redeemLogin", { body: { code }, bearer: null });
    batch(() => {
      keepToken(credential.token);
      loginFailure.value = "";
    });
    // Nothing holds the old token now, so failing to revoke it only leaves a row among the devices.
    if (replaced) call("signOut", { bearer: replaced }).catch(() => undefined);
  } catch (failure) {
    const why = failure instanceof Refusal ? "That login link was already used, or has expired." : explain(failure);
    if (token.value) warn(why);
    else loginFailure.value = why;
  } finally {
    redeeming.value = false;
  }
}
