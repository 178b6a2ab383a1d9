package session

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

const maxOpenRequests = 64

// Receipt is deckd's reply to a report, once that is committed.
type Receipt struct {
	Directive deck.Directive
	// Hold is set if the report opened a request. The directive then comes from it.
	Hold *Hold
	// Uncommitted marks a refusal that could not wait for its commit. The report should be made again.
	Uncommitted bool
}

// Await returns the directive, which for a held request means waiting. If gone closes first, the request
// is withdrawn. If closing does, it stays open for the agent to pick up from the next deckd.
func (r Receipt) Await(gone, closing <-chan struct{}) (deck.Directive, error) {
	if r.Hold == nil {
		return r.Directive, nil
	}
	select {
	case directive := <-r.Hold.Done():
		return directive, nil
	case <-gone:
		select {
		case <-closing: // A link that goes down with deckd has not given up on its request.
		default:
			r.Hold.Abandon()
			return deck.Directive{}, nil
		}
	case <-closing:
	}
	return deck.Directive{}, deck.Errorf(deck.Unavailable, "deckd is stopping")
}

// Report commits what a driver has learned. A report whose ID is known changes nothing,
// but picks up its request where a lost connection left it.
func (s *Sessions) Report(ctx context.Context, report deck.Report) (Receipt, error) {
	var hold *Hold
	if report.Live && slices.ContainsFunc(report.Events, func(e deck.Event) bool { return e.Kind == deck.KindRequest }) {
		hold = &Hold{sessions: s, session: report.Session, request: deck.RequestID(report.ID), done: make(chan deck.Directive, 1)}
	}
	s.checkBudgets(ctx, report)
	ruling := s.judge(report)
	if report.Gate && s.passes(report, ruling) {
		return Receipt{}, nil
	}
	m := &reported{Report: report, hold: hold, ruling: ruling}
	if hold == nil && ruling.Verdict == deck.RuleDenies {
		return s.refuseInTime(ctx, m), nil
	}
	return s.commitReport(ctx, m)
}

func (s *Sessions) commitReport(ctx context.Context, m *reported) (Receipt, error) {
	done := make(chan result, 1)
	if err := s.submit(ctx, m, func(r result) { done <- r }); err != nil {
		return Receipt{}, err
	}
	r, err := await(ctx, done)
	if err != nil && m.hold != nil {
		go m.hold.Abandon()
	}
	receipt := Receipt{Directive: r.directive}
	if r.held {
		receipt.Hold = m.hold
	}
	return receipt, err
}

// ReportAll commits reports in order, without waiting for each in turn.
func (s *Sessions) ReportAll(ctx context.Context, reports ...deck.Report) error {
	done := make(chan result, len(reports))
	for _, report := range reports {
		if err := s.submit(ctx, &reported{Report: report}, func(r result) { done <- r }); err != nil {
			return err
		}
	}
	for range reports {
		if _, err := await(ctx, done); err != nil {
			return err
		}
	}
	return nil
}

// ReportGap marks every live session's timeline with events that were lost.
func (s *Sessions) ReportGap(ctx context.Context, at time.Time, text string) error {
	var reports []deck.Report
	for _, live := range s.Board.Sessions() {
		reports = append(reports, deck.Report{
			ID: deck.DerivedID(at, live.ID), Session: live.ID, Events: []deck.Event{{Kind: deck.KindGap, At: at, Text: text}},
		})
	}
	return s.ReportAll(ctx, reports...)
}

func (s *Sessions) submit(ctx context.Context, m *reported, committed func(result)) error {
	if err := m.Check(); err != nil {
		return err
	}
	surelyNew, release, err := s.reports.claim(ctx, m.ID)
	if err != nil {
		return err
	}
	if !surelyNew {
		m.repeat, err = s.Store.HasEvent(ctx, m.ID)
	}
	if err == nil {
		err = s.send(ctx, m.Session, m, func(r result) { release(); committed(r) })
	}
	if err != nil {
		release()
	}
	return err
}

type reported struct {
	deck.Report
	repeat bool
	hold   *Hold
	ruling deck.Ruling
}

func (m *reported) handle(d *draft) error {
	switch {
	case m.repeat:
	case m.Gate:
		m.gate(d, m.Events[0])
		d.name(m.ID)
	default:
		d.adopt(m.Report)
		for _, event := range m.Events {
			m.take(d, event)
			d.mindBudget(&event, m.Live && event.Source == deck.FromHook && !d.result.directive.Stop)
		}
		d.name(m.ID)
		m.carry(d)
	}
	if m.hold != nil {
		d.hold(m.hold)
	} else if m.ruling.Verdict == deck.RuleDenies {
		d.result.directive.Refusal = m.ruling.Why
	}
	return nil
}

func (d *draft) adopt(report deck.Report) {
	if !d.state.Exists() {
		d.state.Agent = report.Agent
	}
}

// name gives the report's id to its first event, where a repeat of the report will find it.
func (d *draft) name(id string) {
	if len(d.entry.Events) > 0 {
		d.entry.Events[0].ID = id
	}
}

func (m *reported) take(d *draft, event deck.Event) {
	if event.Kind == deck.KindRequest && event.Request != nil {
		m.open(d, event)
		return
	}
	if event.Kind == deck.KindPrompt && d.sessions.Typist != nil {
		d.prompts = append(d.prompts, event)
	}
	judged := event.Use != nil
	event.Use = nil
	if d.apply(event); judged {
		m.refuse(d, event)
	}
	if event.Kind == deck.KindToolStart && m.Live && d.state.Stops(event.Subagent) {
		d.result.directive.Stop = true
		if event.Subagent == nil {
			d.apply(deck.Event{Kind: deck.KindInterrupt, Text: stopReason, By: d.state.Stop.By})
		}
	}
}

// open folds a request, and settles it at once where no person needs to or could.
func (m *reported) open(d *draft, event deck.Event) {
	s := d.sessions
	request := *event.Request
	request.Fit()
	event.Use = kept(event.Use)
	request.ID, request.Session, request.Status = deck.RequestID(m.ID), d.id, deck.Open
	request.OpenedAt = earlier(event.At, d.now).Truncate(time.Microsecond).UTC()
	if event.Request = &request; request.Kind == deck.DialogRequest {
		d.apply(event) // It never expires, and nothing but a person answers it.
		return
	}
	if d.state.InChat() { // There is no dialog to hide or to fall back on.
		request.Blocking, request.Headless = false, true
	}
	hold := s.Hold
	if request.Blocking {
		hold = s.BlockingHold
	}
	request.ExpiresAt = earlier(request.ExpiresAt, d.now.Add(hold)).Truncate(time.Millisecond).UTC()
	d.apply(event)
	// A request that is settled in the same commit made nobody wait.
	defer func(moments int) { d.entry.Moments = d.entry.Moments[:moments] }(len(d.entry.Moments))

	pending, open := d.state.Pending(request.ID)
	release := func(why string) { d.apply(deck.Event{Kind: deck.KindReleased, RequestID: request.ID, Text: why}) }
	permit := slices.IndexFunc(d.state.Always, func(p fold.Permit) bool { return p.Action == pending.Action })
	switch {
	case !open:
	case !m.Live:
		// Stamped with its own time, so that the spooled events that follow it are not taken for late.
		d.apply(deck.Event{Kind: deck.KindReleased, RequestID: request.ID, At: event.At, Text: "deckd was not there to hold it"})
	case d.state.Stops(event.Subagent):
		d.answerFor(d.state.Stop.By, "stop", request, deck.Answer{Decision: deck.Deny, Reason: stopReason})
	case m.ruling.Verdict == deck.RuleDenies, m.ruling.Verdict == deck.RuleAllows && !request.Danger && (!request.Clipped || m.ruling.Access == deck.EditAccess):
		m.answerByRule(d, request)
	case permit >= 0:
		d.answerFor(d.state.Always[permit].By, "always", request, deck.Answer{Decision: deck.Allow})
	case d.state.Chat.Yolo != "" && request.Kind == deck.PermissionRequest:
		d.answerFor(d.state.Chat.Yolo, "yolo", request, deck.Answer{Decision: deck.Allow})
	case request.Blocking && !s.Board.Watched():
		release("nobody who can answer is watching")
	case len(d.state.Open()) > maxOpenRequests:
		release("the session has too many open requests")
	}
}

// answerFor answers a request on the strength of something that a person did earlier.
func (d *draft) answerFor(who, because string, request deck.Request, answer deck.Answer) {
	by := who + " (" + because + ")"
	d.apply(deck.Event{Kind: deck.KindAnswer, RequestID: request.ID, Answer: &answer, By: by})
	d.audit(by, "answerRequest", request.ID, answer.Describe(request))
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || a.After(b) {
		return b
	}
	return a
}
