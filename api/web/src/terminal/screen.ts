import "@xterm/xterm/css/xterm.css";
import "./styles";

import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";

const hyperlink = 8;
const clipboard = 52;
const largestFont = 13;
const smallestFont = 10;
/** A monospace letter's width, as a share of its size. */
const letterWidth = 0.61;

/** An xterm.js terminal whose output can only draw. */
export class Screen {
  readonly terminal: Terminal;
  private readonly fitter = new FitAddon();
  private readonly observer = new ResizeObserver(() => this.layOut());
  private fitted = false;

  constructor(
    private readonly frame: HTMLElement,
    onLeave: () => void,
  ) {
    const { fontFamily, color, backgroundColor } = getComputedStyle(frame);
    const terminal = (this.terminal = new Terminal({
      allowProposedApi: true,
      disableStdin: true,
      fontFamily,
      fontSize: largestFont,
      // tmux keeps the history, and draws only the screen.
      scrollback: 0,
      theme: { background: backgroundColor, foreground: color },
    }));
    terminal.loadAddon(this.fitter);
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = "11";
    for (const code of [hyperlink, clipboard]) terminal.parser.registerOscHandler(code, () => true);
    // The wheel is the page's unless the program takes the mouse. xterm.js would swallow it, or press the arrow keys.
    const keepWheel = (event: Event) => {
      if (!this.typing || terminal.modes.mouseTrackingMode === "none") event.stopPropagation();
    };
    frame.addEventListener("wheel", keepWheel, { capture: true, passive: true });
    terminal.attachCustomKeyEventHandler((event) => {
      if (!this.typing) return false;
      event.stopPropagation();
      if (!event.ctrlKey || event.altKey || (event.key !== "]" && event.key !== "q")) return true;
      event.preventDefault();
      if (event.type === "keydown") onLeave();
      return false;
    });
    terminal.open(frame);
    this.observer.observe(frame);
    this.typing = false;
  }

  get typing(): boolean {
    return !this.terminal.options.disableStdin;
  }

  set typing(typing: boolean) {
    this.terminal.options.disableStdin = !typing;
    this.terminal.textarea?.setAttribute("tabindex", typing ? "0" : "-1");
  }

  /** A fitted terminal takes the frame's size. Any other keeps its own, in letters as large as fit. */
  fit(fitted: boolean) {
    this.fitted = fitted;
    this.layOut();
  }

  resize(columns: number, rows: number) {
    if (this.fitted) return;
    this.terminal.resize(columns, rows);
    this.layOut();
  }

  close() {
    this.observer.disconnect();
    this.terminal.dispose();
  }

  private layOut() {
    const { terminal, frame, fitted } = this;
    const fitting = Math.floor(frame.clientWidth / terminal.cols / letterWidth);
    terminal.options.fontSize = fitted ? largestFont : Math.max(smallestFont, Math.min(fitting, largestFont));
    if (fitted) this.fitter.fit();
  }
}
