// Runs in the page before its own scripts; see thread.go.

const nextFrame = () => new Promise(requestAnimationFrame);

/** Resolves once the frame that is being drawn is done. */
const drawn = () =>
  new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = done;
    port2.postMessage(null);
  });

async function blocksDrawn() {
  do await nextFrame();
  while (!document.querySelector(".block"));
  await drawn();
  return performance.now();
}

window.loadTime = /^#\/chat\/./.test(location.hash) && blocksDrawn();

window.timeOpening = async (id) => {
  location.hash = "#/chat";
  await new Promise((rested) => setTimeout(rested, 500));
  const start = performance.now();
  location.hash = `#/chat/${id}`;
  return (await blocksDrawn()) - start;
};

/** Scrolls up by some pixels a frame. A jump is any other move of a block that is in view. */
window.scrollUp = async (pixels, frames) => {
  const thread = document.querySelector(".thread");
  const seen = { intervals: [], jump: 0, elements: 0, blank: 0, top: false };
  for (let last = await nextFrame(); seen.intervals.length < frames && !seen.top;) {
    await drawn();
    const { top, bottom } = thread.getBoundingClientRect();
    const block = [...thread.querySelectorAll(".block")].find((one) => one.getBoundingClientRect().bottom > top);
    const [from, scrolled] = [block?.getBoundingClientRect().top, thread.scrollTop];
    if (!block || from > (top + bottom) / 2) seen.blank++;
    thread.scrollTop -= pixels;
    const step = scrolled - thread.scrollTop;
    const now = await nextFrame();
    await drawn();
    if (block?.isConnected) seen.jump = Math.max(seen.jump, Math.abs(block.getBoundingClientRect().top - from - step));
    seen.intervals.push(now - last);
    seen.elements = Math.max(seen.elements, thread.getElementsByTagName("*").length);
    seen.top = step === 0 && !thread.querySelector(".earlier") && thread.textContent.includes("Step 0:");
    last = now;
  }
  return seen;
};
