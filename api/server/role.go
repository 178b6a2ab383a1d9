package server

import (
	"cmp"
	"fmt"
	"strings"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/orchestrator"
	"deckd/api/ops"
	"deckd/drivers/process"
)

// Duties says what deckd has started sessions and commands for.
type Duties struct {
	// Of returns the zero value for a session that has none.
	Of func(session string) deck.Duty
	// InJob, if set, reports whether one of the processes runs a task's setup or verify command.
	InJob func(pids []int) bool
	// InChat, if set, reports whether one of them is a chat's agent, which runs before its session is on the board and after.
	InChat func(pids []int) bool
}

// authorizeLocal lets the owner do all that a person can, and an agent what its role may.
func (r *run) authorizeLocal(conn *conn, op *ops.Spec, asAgent bool) (access.Grant, error) {
	grant, duty := access.Owner, r.dutyOf(conn)
	if duty.Role != "" || asAgent {
		grant = access.Grant{Principal: deck.Principal{Name: deck.InsideAgent, Scope: deck.ScopeView, Role: cmp.Or(duty.Role, deck.AsAgent), Task: duty.Task}}
	}
	switch {
	case duty.Task != "":
		grant.Name = "the " + string(duty.Role) + " of task " + duty.Task
	case duty.Role == deck.AsMain:
		grant.Name = orchestrator.Name
	case grant.Role == "" && !op.OnlyRoles:
		return grant, nil
	}
	if !op.Admits(grant.Principal) {
		return grant, refuseRole(op, grant.Principal)
	}
	return grant, nil
}

func refuseRole(op *ops.Spec, caller deck.Principal) error {
	switch {
	case op.OnlyRoles:
		return deck.Errorf(deck.Forbidden, "this is only for a session that has the role %s at present", strings.ReplaceAll(strings.Trim(fmt.Sprint(op.Roles), "[]"), " ", " or "))
	case caller.Role == deck.AsMain:
		return deck.Errorf(deck.Forbidden, "only a person can do this; escalate it")
	}
	return deck.Errorf(deck.Forbidden, "%s may only read and report; do this from a terminal of your own", deck.InsideAgent)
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
	holds := func(among func([]int) bool) bool { return among != nil && among(lineage) }
	if duty.Role == "" && (session != "" || holds(r.Duties.InJob) || holds(r.Duties.InChat)) {
		duty.Role = deck.AsAgent
	}
	return duty
}
