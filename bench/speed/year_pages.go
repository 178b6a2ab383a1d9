package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
)

const pageLimit, pageRounds = 500 * time.Millisecond, 3

//go:embed year.js
var yearScript string

// views are those of the page's state/route.ts.
var views = []string{
	"", "session/SESSION", "session/LIVE", "session/LONG", "session/SESSION/changes", "request/REQUEST", "chat", "chat/SESSION",
	"tasks", "tasks/TASK", "tasks/crons", "tasks/memory", "tasks/events",
	"eval", "eval/episodes", "eval/health", "eval/rubrics", "eval/agreement", "eval/SESSION",
	"usage", "history", "history?q=importer", "conversation?id=SESSION", "digest", "alerts", "rules", "system", "machines", "devices", "panel",
}

// settled is what year.js saw.
type settled struct {
	Drawn   float64 `json:"drawn"`
	Failure string  `json:"failure"`
}

func (b *bench) timePages(pair [2]*aged) error {
	return b.comparePages("Pages", pair, pageLimit, views...)
}

// comparePages loads the page at each view, until the answers to all its calls are drawn.
func (b *bench) comparePages(what string, pair [2]*aged, limit time.Duration, views ...string) (err error) {
	own := &bench{options: b.options, table: b.table, ctx: b.ctx} // so that the browser ends before the next part
	defer func() { err = cmp.Or(err, own.close()) }()
	return own.inLab(pair[0].Home, func(l *lab.Lab) {
		tabs := map[*aged]*browser.Tab{pair[0]: browser.Open(l)}
		tabs[pair[1]] = tabs[pair[0]].Another()
		for a, tab := range tabs {
			login, err := client.Call(b.ctx, a.Client, ops.CreateLogin, ops.NewLogin{Scope: deck.ScopeAdmin})
			l.Must(err)
			preload(tab, yearScript)
			tab.Do(chromedp.Navigate(login.URL))
			tab.Do(chromedp.WaitVisible(browser.Showing("Inbox")))
		}
		var probes []probe
		for _, view := range views {
			probes = append(probes, probe{"#/" + view, limit, func(a *aged) (time.Duration, error) {
				browser.Evaluate[any](tabs[a], fmt.Sprintf("history.replaceState(null, '', %q) ?? 0", "#/"+a.fill(view)))
				tabs[a].Do(chromedp.Reload())
				seen := browser.Evaluate[settled](tabs[a], "settled")
				return fromMillis(seen.Drawn), lab.Unless(seen.Failure == "", "the page says: %s", seen.Failure)
			}})
		}
		l.Must(b.compare(what, pair, pageRounds, probes...))
	})
}

// preload has a script run in each page before its own.
func preload(tab *browser.Tab, script string) {
	tab.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
		return err
	}))
}
