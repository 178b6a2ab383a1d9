// Package browser drives the page in a real Chromium, inside a lab.
package browser

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"

	"deckd/api/web"
	"deckd/bench/lab"
	"deckd/config/need"
)

// Tab is one page of a browser, which ends with its lab.
type Tab struct {
	lab *lab.Lab
	ctx context.Context
}

// Open starts Chromium.
func Open(l *lab.Lab) *Tab {
	files, err := web.Files()
	if err == nil {
		_, err = fs.Stat(files, "index.html")
	}
	if err != nil {
		need.Missing(l.T, "the built page (run make build)")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Program(l.T, "chromium")), chromedp.UserDataDir(filepath.Join(l.Dir, "chromium")),
		chromedp.NoInheritEnv, chromedp.Env(l.Env...), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(lab.Patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	l.T.Cleanup(stop)
	return newTab(allocator, l)
}

// Another opens a window that shares no storage with this one, as another device would.
func (t *Tab) Another() *Tab { return newTab(t.ctx, t.lab, chromedp.WithNewBrowserContext()) }

func newTab(parent context.Context, l *lab.Lab, options ...chromedp.ContextOption) *Tab {
	ctx, closeTab := chromedp.NewContext(parent, options...)
	l.T.Cleanup(closeTab)
	l.Must(chromedp.Do(ctx)) // The browser lives as long as the context of its first use.
	return &Tab{l, ctx}
}

// Do runs an action, and fails the test with the page's text if it cannot.
func (t *Tab) Do(action chromedp.Action[chromedp.Void]) {
	t.lab.T.Helper()
	run(t, action)
}

// Evaluate returns the value of an expression, or of its promise.
func Evaluate[T any](t *Tab, expression string) T {
	t.lab.T.Helper()
	return run(t, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func run[T any](t *Tab, action chromedp.Action[T]) T {
	t.lab.T.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, lab.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		text, _ := chromedp.Run(t.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		t.lab.T.Fatalf("%v; the page says:\n%s", err, text)
	}
	return result
}

// Press clicks a button once it takes presses. If it has moved just then, the click misses or the page refuses it, and Press clicks again.
func Press(button string) chromedp.Action[chromedp.Void] {
	listen := `window.pressed = false; addEventListener("click", ({ target }) => { window.pressed ||= target.closest("button")?.textContent.trim().startsWith("` + button + `") === true })`
	click := chromedp.Click(`//button[normalize-space(text())="`+button+`" and not(@disabled) and not(@aria-disabled="true")]`, chromedp.NodeVisible)
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) (err error) {
		_, err = chromedp.Run(ctx, chromedp.Evaluate[any](listen))
		for pressed := false; err == nil && !pressed; {
			if _, err = chromedp.Run(ctx, click); err == nil {
				pressed, err = chromedp.Run(ctx, chromedp.Evaluate[bool]("window.pressed"))
			}
		}
		return err
	})
}

// Showing finds the innermost element that holds a text.
func Showing(text string) string {
	return `(//body//*[contains(., "` + text + `") and not(*[contains(., "` + text + `")])])[1]`
}
