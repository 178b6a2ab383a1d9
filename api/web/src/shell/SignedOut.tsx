import { enter, linkFailure, ownName, pair } from "../admit/enter";
import { OneField } from "../admit/OneField";
import { CopyButton } from "../admit/Secret";
import { useApplication } from "../admit/useApplication";
import { call } from "../api/client";
import { Critter } from "../critter/Critter";

async function redeemPassword(password: string) {
  enter((await call("redeemPassword", { body: { password, name: ownName() }, bearer: null })).token);
}

export function SignedOut() {
  const { application, failure } = useApplication();
  const code = application?.code;
  return (
    <div class="card welcome signed-out">
      <Critter pose="idle" size="large" />
      <h1>You are signed out</h1>
      {[linkFailure.value, failure].filter(Boolean).map((text) => (
        <p key={text} class="failure" role="alert">
          {text}
        </p>
      ))}
      <section class="way-in" aria-label="This browser’s code">
        <p>On a device that is signed in, open System and type this code:</p>
        <p class="shown-code">{code ?? "…"}</p>
        <CopyButton text={code ?? ""} />
        <p>Or, on the machine where deckd runs:</p>
        <pre class="command">deckctl devices admit {code ?? "CODE"}</pre>
      </section>
      <div class="way-in">
        <OneField
          label="Six digits from deckctl pair"
          submit="Pair"
          input={{ class: "code-field", inputMode: "numeric", autocomplete: "off" }}
          onSubmit={pair}
        />
        {application?.password && (
          <OneField
            label="Password"
            submit="Sign in"
            input={{ type: "password", autocomplete: "current-password" }}
            onSubmit={redeemPassword}
          />
        )}
      </div>
      <p class="quiet">
        On deckd’s own machine, <code>deckctl web</code> signs a browser in at once.
      </p>
    </div>
  );
}
