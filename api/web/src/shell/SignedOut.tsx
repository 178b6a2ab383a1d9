import { Critter } from "../critter/Critter";
import { loginFailure } from "../state/access";

export function SignedOut() {
  return (
    <div class="card welcome signed-out">
      <Critter pose="idle" size="large" />
      <h1>You are signed out</h1>
      {loginFailure.value && (
        <p class="failure" role="alert">
          {loginFailure.value}
        </p>
      )}
      <p>Run this in a terminal on the machine where deckd runs:</p>
      <pre class="command">deckctl web</pre>
      <p class="quiet">It opens a link that signs in one browser, once.</p>
    </div>
  );
}
