import "./styles/base.css";
import "./styles/shell.css";
import "./styles/text.css";
import "./styles/inbox.css";
import "./styles/sessions.css";
import "./styles/send.css";
import "./styles/system.css";
import "./styles/usage.css";
import "./styles/history.css";
import "./styles/terminal.css";
import "./styles/changes.css";
import "./styles/order.css";

import { render } from "preact";
import { App } from "./shell/App";
import { callForAttention } from "./shell/attention";
import { listenForShortcuts } from "./shell/shortcuts";
import { redeemLoginLinks } from "./state/access";
import { stayConnected } from "./state/connection";

redeemLoginLinks();
stayConnected();
listenForShortcuts();
callForAttention();
render(<App />, document.body);
