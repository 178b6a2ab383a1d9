import { call } from "../api/client";
import { certificate, keepToken, token } from "../api/token";

/** Signs in a browser that deckd knows by its client certificate. Any other is refused, and stays signed out. */
export async function recognisePanel() {
  if (token.peek() || location.protocol !== "https:") return;
  await call("me", { bearer: certificate }).then(
    () => keepToken(certificate),
    () => undefined,
  );
}
