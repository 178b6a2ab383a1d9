package acceptance

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/api/web"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

func TestAnsweringFromThePage(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	do := openBrowser(d.Lab)
	do(chromedp.Navigate(lab.Call(d.Lab, ops.CreateLogin, ops.NewLogin{}).URL))

	a := d.open()
	script := a.Prompt(model.Shell("touch allowed.txt"), model.Shell("touch denied.txt"), model.Say("One of <b>two</b> is made."))
	for _, button := range []string{"Allow", "Deny"} {
		request := a.AwaitRequest()
		a.AwaitScreen(dialog)
		do(chromedp.WaitVisible(showing(request.Command)))
		do(press(button))
		if settled := a.AwaitStatus(request.ID, deck.Delivered); settled.By == deck.Owner {
			t.Errorf("the page answered as %q", settled.By)
		}
	}
	do(chromedp.WaitVisible(showing("One of <b>two</b> is made.")))
	if results := script.Results(); !a.Exists("allowed.txt") || a.Exists("denied.txt") || results[0].Failed || !results[1].Failed {
		t.Errorf("the model was told %+v", results)
	}
}

// press clicks a button once it takes presses.
func press(button string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(`//button[normalize-space(text())="`+button+`" and not(@disabled) and not(@aria-disabled="true")]`, chromedp.NodeVisible)
}

// showing finds the innermost element that holds a text.
func showing(text string) string {
	return `(//body//*[contains(., "` + text + `") and not(*[contains(., "` + text + `")])])[1]`
}

// openBrowser starts Chromium, and returns a way to act in it.
func openBrowser(l *lab.Lab) func(chromedp.Action[chromedp.Void]) {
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
	tab, closeTab := chromedp.NewContext(allocator)
	l.T.Cleanup(closeTab)
	l.Must(chromedp.Do(tab)) // The browser lives as long as the context of its first use.
	return func(action chromedp.Action[chromedp.Void]) {
		l.T.Helper()
		ctx, cancel := context.WithTimeout(tab, lab.Patience)
		defer cancel()
		if err := chromedp.Do(ctx, action); err != nil {
			text, _ := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
			l.T.Fatalf("%v; the page says:\n%s", err, text)
		}
	}
}
