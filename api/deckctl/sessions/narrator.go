package sessions

import (
	"encoding/json"
	"maps"
	"slices"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
)

// Change is one piece of news about a session, or about a request of it.
type Change struct {
	Session deck.Session
	Request deck.Request
	Label   screen.Styled
	Text    string
}

// Narrator keeps a copy of the board, and puts its changes into words. The zero value is ready for a snapshot.
type Narrator struct {
	client.Board
	// told holds the last line about each session and request, so that only changes are told.
	told    map[string]string
	changes []Change
}

// Tell applies a message, and returns what a person would call news in it.
func (n *Narrator) Tell(message client.Message) (changes []Change, err error) {
	if n.changes = nil; n.told == nil {
		n.told = map[string]string{}
	}
	before := n.Board
	session, request := before.Sessions[message.ID], before.Requests[message.ID]
	if err := n.Apply(message); err != nil {
		return nil, err
	}
	switch message.Type {
	case deck.SnapshotPatch:
		n.snapshot(before)
	case deck.SessionPatch:
		if session, err = message.Patched(session); err == nil {
			n.session(session)
		}
	case deck.RequestPatch:
		n.opened(n.Requests[message.ID])
	case deck.RequestClosedPatch:
		if err = json.Unmarshal(message.Raw, &request); err == nil {
			n.closed(request)
		}
	case deck.HeartbeatPatch, deck.AlertPatch, deck.ChangedPatch:
	}
	return n.changes, err
}

func (n *Narrator) snapshot(before client.Board) {
	for id, request := range before.Requests {
		if _, open := n.Requests[id]; !open {
			request.Status = ""
			n.closed(request)
		}
	}
	for id, session := range before.Sessions {
		if _, live := n.Sessions[id]; !live {
			n.session(deck.Session{ID: id, Project: session.Project, Title: session.Title, Machine: session.Machine, Relayed: session.Relayed, State: deck.Ended})
		}
	}
	for _, session := range slices.SortedFunc(maps.Values(n.Sessions), func(a, b deck.Session) int { return deck.CompareSessions(&a, &b) }) {
		n.session(session)
	}
	for _, request := range slices.SortedFunc(maps.Values(n.Requests), func(a, b deck.Request) int { return a.OpenedAt.Compare(b.OpenedAt) }) {
		n.opened(request)
	}
}

func (n *Narrator) session(session deck.Session) {
	doing := Doing(session)
	line := string(session.State) + doing
	if n.told[session.ID] != line {
		n.changes = append(n.changes, Change{Session: session, Label: State(session), Text: doing})
	}
	if n.told[session.ID] = line; session.State == deck.Ended {
		delete(n.told, session.ID)
	}
}

// Asks labels an open request.
func Asks(r deck.Request) screen.Styled {
	if r.Danger {
		return screen.Red.Of("DANGER")
	}
	return screen.Yellow.Of("asks")
}

func (n *Narrator) opened(r deck.Request) {
	if n.told[r.ID] == "" {
		n.told[r.ID] = string(r.Status)
		n.request(r, Asks(r), requests.Summary(r))
	}
}

func (n *Narrator) closed(r deck.Request) {
	delete(n.told, r.ID)
	text := string(r.Status)
	if r.By != "" {
		text = cli.JoinSet(" ", text, "by", r.By)
	}
	n.request(r, screen.Dim.Of("settled"), text)
}

func (n *Narrator) request(r deck.Request, label screen.Styled, text string) {
	session := n.Sessions[r.Session]
	session.ID = r.Session
	n.changes = append(n.changes, Change{session, r, label, text})
}
