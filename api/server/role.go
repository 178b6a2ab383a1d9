package server

import (
	"slices"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/process"
)

// Duties says what deckd has started sessions and commands for.
type Duties struct {
	// Of returns the zero value for a session that has none.
	Of func(session string) deck.Duty
	// InJob, if set, reports whether one of the processes runs a task's setup or verify command.
	InJob func(pids []int) bool
}

// authorizeLocal lets the owner do all, and an agent what its role may.
func (r *run) authorizeLocal(conn *conn, op *ops.Spec) (access.Grant, error) {
	duty := r.dutyOf(conn)
	if duty.Role == "" {
		return access.Owner, nil
	}
	grant := access.Grant{Principal: deck.Principal{Name: deck.InsideAgent, Scope: deck.ScopeView, Role: duty.Role, Task: duty.Task}}
	switch {
	case duty.Task != "":
		grant.Name = "the " + string(duty.Role) + " of task " + duty.Task
	case duty.Role == deck.AsMain:
		grant.Name = "the orchestrator"
	}
	if !op.Agent && !slices.Contains(op.Roles, duty.Role) {
		return grant, deck.Errorf(deck.Forbidden, "%s may only read and report; do this from a terminal of your own", deck.InsideAgent)
	}
	return grant, nil
}

func (r *run) insideAgent(conn *conn) bool { return r.dutyOf(conn).Role != "" }

// dutyOf guards against accidents; a process that detaches from its parents escapes it.
func (r *run) dutyOf(conn *conn) (duty deck.Duty) {
	if conn.unix == nil {
		return duty
	}
	pid, err := process.Peer(conn.unix)
	if err != nil {
		r.Log.Warn("cannot tell which process is calling", "error", err)
		return duty
	}
	lineage := process.Lineage(pid)
	session := r.Board.OfProcess(lineage)
	if session != "" && r.Duties.Of != nil {
		duty = r.Duties.Of(session)
	}
	if duty.Role == "" && (session != "" || r.Duties.InJob != nil && r.Duties.InJob(lineage)) {
		duty.Role = deck.AsAgent
	}
	return duty
}
