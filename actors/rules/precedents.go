package rules

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// precedent is a request for permission that a person has decided, or that was flagged.
type precedent struct {
	use      deck.Use
	approved bool
	// barred means that it was denied or flagged.
	barred bool

	request string
	call    deck.Call
}

// precedents reads what people have decided. An answer at the terminal shows only in whether its call ran.
func (r *Rules) precedents(ctx context.Context) (all []*precedent, err error) {
	undecided := map[string][]*precedent{}
	awaited := func(session string) bool { return len(undecided[session]) > 0 }
	decide := func(session string, concerns func(*precedent) bool, approved, barred bool) {
		if !awaited(session) {
			return
		}
		undecided[session] = slices.DeleteFunc(undecided[session], func(p *precedent) bool {
			if concerns(p) {
				p.approved, p.barred = approved, p.barred || barred
				return true
			}
			return false
		})
	}
	err = r.Store.Decisions(ctx, awaited, func(e deck.Event) {
		switch {
		case e.Kind == deck.KindRequest && e.Use != nil && e.Request != nil && e.Call != nil:
			p := &precedent{use: *e.Use, barred: e.Request.Danger, request: e.Request.ID, call: *e.Call}
			if p.use.Kind == deck.UseShell {
				p.use.Targets = []string{e.Request.Command}
			}
			all, undecided[e.Session] = append(all, p), append(undecided[e.Session], p)
		case e.Kind == deck.KindAnswer && e.Answer != nil:
			person := !deck.ByRule(e.By) && !strings.HasSuffix(e.By, ")") // As in "owner (always)".
			allowed := e.Answer.Decision == deck.Allow && e.Answer.Command == ""
			decide(e.Session, func(p *precedent) bool { return p.request == e.RequestID }, person && allowed, person && !allowed)
		case e.Kind == deck.KindToolEnd && e.Call != nil:
			ran := e.Call.Result != deck.NotRun
			decide(e.Session, func(p *precedent) bool {
				return p.call.ID != "" && p.call.ID == e.Call.ID || p.call.Action != "" && p.call.Action == e.Call.Action
			}, ran, !ran)
		case e.Kind == deck.KindInterrupt: // It is how a No at the terminal ends.
			decide(e.Session, func(*precedent) bool { return true }, false, true)
		}
	})
	return all, err
}
