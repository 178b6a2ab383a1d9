import { showPushes } from "./notify";
import { keepShell } from "./shell";

keepShell();
showPushes();
