package acceptance

import (
	"testing"

	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestAnsweringFromThePage(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	do := browser.Open(d.Lab).Do
	do(chromedp.Navigate(lab.Call(d.Lab, ops.CreateLogin, ops.NewLogin{}).URL))

	a := d.open()
	script := a.Prompt(model.Shell("touch allowed.txt"), model.Shell("touch denied.txt"), model.Say("One of <b>two</b> is made."))
	for _, button := range []string{"Allow", "Deny"} {
		request := a.AwaitRequest()
		a.AwaitScreen(dialog)
		do(chromedp.WaitVisible(browser.Showing(request.Command)))
		do(browser.Press(button))
		if settled := a.AwaitStatus(request.ID, deck.Delivered); settled.By == deck.Owner {
			t.Errorf("the page answered as %q", settled.By)
		}
	}
	do(chromedp.WaitVisible(browser.Showing("One of <b>two</b> is made.")))
	if results := script.Results(); !a.Exists("allowed.txt") || a.Exists("denied.txt") || results[0].Failed || !results[1].Failed {
		t.Errorf("the model was told %+v", results)
	}
}
