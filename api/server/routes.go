package server

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/api/ops"
	"deckd/api/schema"
)

func (r *run) route() {
	r.register(ops.Hook.Spec, r.hook)
	r.register(ops.Stream.Spec, r.stream())
	r.routeDaemon()
	r.routeSessions()
	r.routeRequests()
	r.routeDevices()
	r.routeHardware()
	r.routeKeys()
	r.routeWifi()
	r.routeReaders()
	r.routeAdmission()
	r.routeBudgets()
	r.routeRules()
	r.routeAlerts()
	r.routeUpkeep()
	r.routeUsage()
	r.routeOrder()
	r.routeChanges()
	r.routeTerminals()
	r.routeModes()
	r.routeLimits()
	r.routeReach()
	r.routeDigest()
	r.routeChats()
	r.routeWorkspace()
	r.routeFiles()
	r.routeTasks()
	r.routeOrchestrator()
	r.routeCrons()
	r.routeMemory()
	r.routeRelay()
	r.routeReady()
	r.routeMetrics()
	r.routeEpisodes()
	r.routeJudges()
	r.routeScorecard()
	r.routeReference()
	r.routeGrants()
}

// read adds an operation that takes nothing and cannot fail.
func read[Out any](r *run, op ops.Op[ops.None, Out], get func() Out) {
	handle(r, op, func(*call, ops.None) (Out, error) { return get(), nil })
}

func (r *run) routeDaemon() {
	read(r, ops.Health, func() deck.Health { return deck.Health{Status: "ok"} })
	read(r, ops.Status, r.Daemon.Status)
	read(r, ops.Tree, r.Daemon.Tree)
	handle(r, ops.OpenAPI, func(*call, ops.None) (json.RawMessage, error) { return schema.OpenAPI() })
	handle(r, ops.Shutdown, func(*call, ops.None) (ops.None, error) {
		r.Daemon.Shutdown()
		return ops.None{}, nil
	})
	handle(r, ops.StartSim, func(c *call, in ops.SimOptions) (ops.None, error) {
		c.detail = strconv.Itoa(in.Sessions) + " sessions"
		return ops.None{}, r.Simulator.Start(c.ctx, in.Sessions)
	})
	handle(r, ops.StopSim, func(c *call, _ ops.None) (ops.None, error) { return ops.None{}, r.Simulator.Stop(c.ctx) })
}

func (r *run) routeSessions() {
	handle(r, ops.ListSessions, func(c *call, in ops.SessionFilter) ([]deck.Session, error) { return r.listSessions(c, in.All) })
	handle(r, ops.GetSession, func(c *call, in ops.SessionRef) (deck.SessionDetail, error) {
		found, err := r.Sessions.Find(c.ctx, in.ID)
		found.SendCaveat = r.Sessions.SendCaveat(found)
		found.ResumeCommand = r.Terminals.ResumeCommand(found.Agent, found.ID)
		return found, err
	})
	handle(r, ops.ListEvents, func(c *call, in ops.EventPage) ([]deck.Event, error) {
		limit, err := pageSize(in.Limit)
		if err != nil {
			return nil, err
		}
		return r.Sessions.Events(c.ctx, in.ID, in.After, in.Before, limit)
	})
	handle(r, ops.StopSession, func(c *call, in ops.SessionRef) (deck.Session, error) {
		session, err := r.Sessions.Stop(c.ctx, c.Command, in.ID)
		c.target = cmp.Or(session.ID, in.ID)
		return session, err
	})
	handle(r, ops.SendMessage, func(c *call, in ops.NewMessage) (deck.Message, error) {
		c.detail = deck.Line(in.Text, deck.SummaryLimit)
		_, _ = r.target(c, in.ID) // Send reports a bad name.
		return r.Sessions.Send(c.ctx, c.Command, in.ID, deck.Message{Text: in.Text, Steer: in.Steer})
	})
	handle(r, ops.CancelMessage, func(c *call, in ops.MessageRef) (deck.Message, error) {
		c.detail = deck.Line(in.Message, deck.NameLimit)
		_, _ = r.target(c, in.ID) // Cancel reports a bad name.
		return r.Sessions.Cancel(c.ctx, c.Command, in.ID, in.Message)
	})
	handle(r, ops.MarkSeen, func(c *call, in ops.Seen) (deck.Session, error) {
		session, err := r.Sessions.MarkSeen(c.ctx, c.Command, in.ID, in.Since)
		c.target = cmp.Or(session.ID, in.ID)
		return session, err
	})
}

// listSessions lists those of every machine, but to a hub only this one's.
func (r *run) listSessions(c *call, all bool) ([]deck.Session, error) {
	if !r.Hub.Active() && !r.follows() || c.conn.hub != nil {
		return r.Sessions.List(c.ctx, all)
	}
	sessions := r.Board.Fleet()
	if !all {
		return sessions, nil
	}
	ended, err := r.Sessions.List(c.ctx, true)
	ended = slices.DeleteFunc(ended, func(s deck.Session) bool { return s.State != deck.Ended })
	relayed, unread := r.Hub.Ended(c.ctx, "", session.MaxEnded)
	for _, found := range relayed {
		ended = append(ended, found.Session)
	}
	slices.SortStableFunc(ended, func(a, b deck.Session) int { return b.Since.Compare(a.Since) })
	return append(sessions, ended[:min(len(ended), session.MaxEnded)]...), cmp.Or(err, unread)
}

func (r *run) routeRequests() {
	read(r, ops.Inbox, r.Board.Inbox)
	read(r, ops.ListRequests, r.Board.FleetRequests)
	handle(r, ops.GetRequest, func(c *call, in ops.RequestRef) (deck.Request, error) { return r.Sessions.Request(c.ctx, in.ID) })
	handle(r, ops.AnswerRequest, func(c *call, in ops.RequestAnswer) (deck.Request, error) {
		request, err := r.Sessions.Answer(c.ctx, c.Command, in.ID, in.Answer)
		c.detail = in.Describe(request)
		return request, err
	})
}
