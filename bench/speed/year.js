// Runs in the page before its own scripts; see year_pages.go.

/** Resolves to the time at which the last answer was drawn, once no call has followed it for a while. */
window.settled = (async () => {
  const quiet = 100;
  const bare = window.fetch;
  let [pending, calls] = [0, 0];
  window.fetch = async (...args) => {
    [pending, calls] = [pending + 1, calls + 1];
    try {
      const response = await bare(...args);
      await response.clone().arrayBuffer();
      return response;
    } finally {
      pending--;
    }
  };
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  for (;;) {
    do await frame();
    while (pending || !document.querySelector("main > *") || document.querySelector(".connecting"));
    const known = calls;
    await frame();
    const drawn = performance.now();
    await new Promise((rested) => setTimeout(rested, quiet));
    if (calls !== known) continue;
    return { drawn, failure: document.querySelector(".failure, .signed-out")?.textContent };
  }
})();
