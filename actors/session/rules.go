package session

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Rules answer for a person.
type Rules interface {
	// Judge rules on a call. Only one that asks for permission can be allowed. It may read the disk.
	Judge(use *deck.Use, asks bool) deck.Ruling
}

// judge rules on the call or request of a report that the agent waits on. It runs ahead of the actor, which must not block.
func (s *Sessions) judge(report deck.Report) deck.Ruling {
	i := slices.IndexFunc(report.Events, func(e deck.Event) bool { return e.Use != nil || e.Request != nil })
	if s.Rules == nil || !report.Live || i < 0 {
		return deck.Ruling{}
	}
	use, request := report.Events[i].Use, report.Events[i].Request
	if request != nil && request.Kind != deck.PermissionRequest {
		use = nil
	}
	var ruling deck.Ruling
	if use != nil {
		ruling = s.Rules.Judge(use, request != nil)
	}
	if s.Access != nil && ruling.Verdict != deck.RuleDenies {
		if request != nil {
			request = new(*request)
			request.Fit() // To know whether it is clipped.
		}
		if own := s.Access(report.Session, use, request); own.Verdict != "" {
			return own
		}
	}
	return ruling
}

// refuseInTime waits only briefly for the commit, since a hook that hears nothing lets the call run.
func (s *Sessions) refuseInTime(ctx context.Context, m *reported) Receipt {
	const commitLimit = 150 * time.Millisecond
	committed := make(chan Receipt, 1)
	go func() {
		// The refusal belongs in the audit log, however late.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if receipt, err := s.commitReport(ctx, m); err == nil {
			committed <- receipt
		}
	}()
	select {
	case receipt := <-committed:
		return receipt
	case <-time.After(commitLimit):
		return Receipt{Directive: deck.Directive{Refusal: m.ruling.Why}, Uncommitted: true}
	}
}

// passes reports whether a gate has nothing against its call, so that there is nothing to commit.
func (s *Sessions) passes(report deck.Report, ruling deck.Ruling) bool {
	var alerts []deck.BudgetAlert
	if s.Budgets != nil {
		alerts, _ = s.Budgets.Standing(report.Session)
	}
	return ruling.Verdict != deck.RuleDenies && !slices.ContainsFunc(alerts, func(a deck.BudgetAlert) bool { return a.State == deck.BudgetExceeded })
}

// gate stops a call that a link will report. Over a cap, that link also ends the turn.
func (m *reported) gate(d *draft, start deck.Event) {
	if alert := d.standing(); alert.State == deck.BudgetExceeded {
		d.result.directive.Stop, d.result.directive.Reason = true, alert.Text
		d.mindBudget(&start, false)
	}
	m.refuse(d, start)
}

// refuse records that a rule keeps a call from running.
func (m *reported) refuse(d *draft, start deck.Event) {
	if m.ruling.Verdict != deck.RuleDenies || start.Call == nil {
		return
	}
	by, call := m.ruling.By(), *start.Call
	call.Result = deck.NotRun
	detail := m.ruling.Grounds()
	d.apply(deck.Event{Kind: deck.KindRefused, Call: &call, Subagent: start.Subagent, By: by, Text: detail})
	if !m.Gate {
		d.apply(deck.Event{Kind: deck.KindToolEnd, Call: &call, Subagent: start.Subagent})
	}
	d.audit(by, "refuseCall", d.id, detail+": "+call.Tool+": "+call.Summary)
}

// answerByRule settles a request as the ruling says.
func (m *reported) answerByRule(d *draft, request deck.Request) {
	answer, grounds := deck.Answer{Decision: deck.Allow}, m.ruling.Grounds()
	if m.ruling.Verdict == deck.RuleDenies {
		answer = deck.Answer{Decision: deck.Deny, Reason: m.ruling.Why}
	}
	d.apply(deck.Event{Kind: deck.KindAnswer, RequestID: request.ID, Answer: &answer, By: m.ruling.By(), Text: grounds})
	d.audit(m.ruling.By(), "answerRequest", request.ID, grounds+": "+deck.Line(request.Summary, deck.PathLimit))
}

func (d *draft) audit(who, action, target, detail string) {
	d.entry.Audit = append(d.entry.Audit, deck.AuditEntry{
		ID: deck.NewID(d.now), At: d.now.UTC(), Who: who, Action: action, Target: target, Detail: deck.Clip(detail, deck.TextLimit), Outcome: "ok",
	})
}

// kept is what a stored request holds of its use, for suggestions. Its command is in the request.
func kept(use *deck.Use) *deck.Use {
	if use == nil {
		return nil
	}
	short, size := *use, len(use.Folder)+len(use.Workdir)
	if use.Kind == deck.UseShell {
		short.Targets = nil
	}
	for _, target := range short.Targets {
		size += len(target)
	}
	if size > deck.DetailLimit {
		return nil
	}
	return &short
}
