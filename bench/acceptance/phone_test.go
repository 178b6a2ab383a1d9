package acceptance

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/bench/browser"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

const loaded = `new Promise((done) => document.readyState === "complete" ? done(true) : addEventListener("load", () => done(true)))`

var tlsOnLoopback = []string{"DECKD_TLS_ADDRESS=127.0.0.1", "DECKD_TLS_PORT=0", "DECKD_TLS_PANEL_PORT=0"}

// Chromium checks the chain as for any site: deckd's CA is in its trust store, and no flag excuses an error.
func TestAPhonePairsOverTLSAndApproves(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude, tlsOnLoopback...)
	reach := lab.JSON[deck.Reach](d.Lab, "expose", "lan", "--json")
	trust(d.Lab, reach.CA.File)
	do := openPhone(d.Lab)
	pair, pairing := startPairing(d.Lab)
	if !strings.HasPrefix(pairing.Link, "https://") {
		t.Fatalf("the pairing's link is %s", pairing.Link)
	}
	do(chromedp.Navigate(reach.URL + "/build.json"))
	if len(installability(do)) == 0 {
		t.Fatal("this Chromium's report proves nothing: it would install a file without a manifest")
	}
	do(chromedp.Navigate(pairing.Link))
	do(chromedp.WaitVisible(browser.Showing("Turn notifications on"))) // Offered only once the service worker runs.
	if result := d.Wait(pair); result.Code != 0 {
		t.Fatalf("deckctl pair: %s", result)
	}
	if obstacles := installability(do); len(obstacles) > 0 {
		t.Errorf("Chromium would not install the app: %q", obstacles)
	}
	do(browser.Press("Go to the board"))

	a := d.open()
	a.Prompt(model.Shell("touch from-the-phone.txt"))
	request := a.AwaitRequest()
	a.AwaitScreen(dialog)
	do(chromedp.WaitVisible(browser.Showing(request.Command)))
	a.WantNoFile("from-the-phone.txt")
	do(browser.Press("Allow"))
	a.AwaitFile("from-the-phone.txt")
	if settled := a.AwaitStatus(request.ID, deck.Delivered); settled.By != "phone" {
		t.Errorf("the answer came from %q", settled.By)
	}
	do(chromedp.WaitVisible(browser.Showing(model.Finished)))
}

func TestAPhoneWithoutTheCAWorksAndIsToldWhatItLacks(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Env = append(l.Env, tlsOnLoopback...)
	l.Deckd()
	l.Deckctl("expose", "lan")
	do := openPhone(l)
	_, pairing := startPairing(l)
	do(chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		_, err := chromedp.Navigate(pairing.Link)(ctx, tab)
		return lab.Unless(err != nil && strings.Contains(err.Error(), "ERR_CERT_AUTHORITY_INVALID"), "opening the link gave %v", err)
	}))
	do(chromedp.WaitVisible(`//*[@id="details-button"]`))
	do(chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error { // The warning's buttons work once it has loaded.
		_, err := chromedp.Evaluate[bool](loaded, chromedp.EvalAwaitPromise)(ctx, tab)
		return err
	}))
	do(chromedp.Click(`//*[@id="details-button"]`, chromedp.NodeVisible))
	do(chromedp.Click(`//*[@id="proceed-link"]`, chromedp.NodeVisible))
	do(chromedp.WaitVisible(`//a[@href="` + deck.AuthorityPath + `"]`))
	do(browser.Press("Go to the board"))
	do(chromedp.WaitVisible(browser.Showing("Nothing needs you.")))
}

func openPhone(l *lab.Lab) func(chromedp.Action[chromedp.Void]) {
	do := browser.Open(l).Do
	do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	return do
}

// trust installs a CA where Chromium on Linux looks for the user's own.
func trust(l *lab.Lab, certificate string) {
	store := filepath.Join(l.Dir, ".pki", "nssdb")
	l.Must(os.MkdirAll(store, 0o700))
	for _, args := range [][]string{{"-N", "--empty-password"}, {"-A", "-n", "deckd", "-t", "C,,", "-i", certificate}} {
		if result := l.Run(need.Program(l.T, "certutil"), append(args, "-d", "sql:"+store)...); result.Code != 0 {
			l.T.Fatalf("certutil: %s", result)
		}
	}
}

func startPairing(l *lab.Lab) (pair *lab.Process, pairing deck.Pairing) {
	pair = l.Start(l.Command("deckctl", "pair", "phone", "--json"))
	l.Eventually(func() error { return json.NewDecoder(strings.NewReader(pair.Stdout())).Decode(&pairing) })
	return pair, pairing
}

// installability returns Chromium's own reasons not to offer the page as an app.
func installability(do func(chromedp.Action[chromedp.Void])) (obstacles []string) {
	do(chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		report, err := cdp.Call(ctx, tab, page.GetInstallabilityErrors, cdp.Empty{})
		for _, obstacle := range report.InstallabilityErrors {
			obstacles = append(obstacles, obstacle.ErrorID)
		}
		return err
	}))
	return obstacles
}
