package server

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"deckd/actors/catalog"
	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/macro"
	"deckd/actors/projects"
	"deckd/api/ops"
)

// Restarter replaces deckd with the program on disk.
type Restarter interface {
	// PrepareRestart says why deckd cannot restart now, or else returns the means.
	PrepareRestart(ctx context.Context, force bool) (restart func(), err error)
	Restarting() bool
}

// Workspace is what surrounds a chat.
type Workspace struct {
	Catalog  *catalog.Catalog
	Projects *projects.Projects
	Macros   *macro.Macros
	Restarter
}

func (r *run) routeWorkspace() {
	w := r.Workspace
	handle(r, ops.ListChats, func(c *call, in ops.ChatFilter) (list deck.ChatList, err error) {
		if in.Limit, err = pageSize(in.Limit); err != nil {
			return list, err
		}
		return w.Catalog.List(c.ctx, catalog.Query(in))
	})
	handle(r, ops.TagChat, func(c *call, in ops.TagChange) (deck.Tagged, error) {
		tagged, err := w.Catalog.Tag(c.ctx, in.ID, in.Add, in.Remove)
		c.target, c.detail = cmp.Or(tagged.ID, in.ID), deck.Line(fmt.Sprintf("add %q, remove %q", in.Add, in.Remove), 4*deck.SummaryLimit)
		return tagged, err
	})
	read(r, ops.ListProjects, w.Projects.List)
	handle(r, ops.ProjectIndex, func(c *call, _ ops.None) (deck.ProjectIndex, error) { return w.Projects.Index(c.ctx) })
	handle(r, ops.ListOffers, func(c *call, in ops.SessionRef) ([]deck.Project, error) { return w.Projects.Offers(c.ctx, in.ID) })
	handle(r, ops.CloseOffer, func(c *call, in ops.OfferRef) (ops.None, error) {
		return ops.None{}, w.Projects.Close(c.ctx, in.ID, in.Path)
	})
	handle(r, ops.Restart, func(c *call, in ops.RestartOptions) (ops.None, error) {
		if in.Force {
			c.detail = "forced"
		}
		restart, err := w.PrepareRestart(c.ctx, in.Force)
		if err == nil {
			restart()
		}
		return ops.None{}, err
	})
	r.routeMacros(w.Macros)
	r.routeServers(w.Macros)
}

func (r *run) routeMacros(macros *macro.Macros) {
	handle(r, ops.ListMacros, func(c *call, _ ops.None) ([]deck.Macro, error) { return macros.Store.Macros(c.ctx) })
	handle(r, ops.SaveMacro, func(c *call, in deck.Macro) (deck.Macro, error) {
		c.target, c.detail = in.Label, in.Command
		return macros.Save(c.ctx, in)
	})
	handle(r, ops.RemoveMacro, func(c *call, in ops.MacroRef) (deck.Macro, error) {
		removed, err := macros.Remove(c.ctx, in.ID)
		c.target = cmp.Or(removed.Label, in.ID)
		return removed, err
	})
	handle(r, ops.RunMacro, func(c *call, in ops.MacroPlace) (deck.Run, error) {
		found, err := macros.Find(c.ctx, in.ID)
		if err != nil {
			return deck.Run{}, err
		}
		dir, err := r.folderOf(c, in.Session, in.Dir)
		if c.target, c.detail = found.Label, "in "+dir+": "+found.Command; err != nil {
			return deck.Run{}, err
		}
		return macros.Start(c.Command, found, dir)
	})
	handle(r, ops.GetRun, func(c *call, in ops.RunWait) (deck.Run, error) {
		return macros.Await(c.ctx, c.grant.Scope, in.ID, in.After)
	})
	handle(r, ops.StopRun, func(c *call, in ops.RunRef) (deck.Run, error) {
		stopped, err := macros.Stop(c.grant.Scope, in.ID)
		c.target = cmp.Or(stopped.Label, in.ID)
		return stopped, err
	})
}

func (r *run) routeServers(macros *macro.Macros) {
	handle(r, ops.ListServers, func(c *call, in ops.ServerFilter) ([]deck.ProbedServer, error) {
		return macros.Servers(c.ctx, c.grant.Scope, in.Dir)
	})
	handle(r, ops.SaveServer, func(c *call, in deck.DevServer) (_ deck.DevServer, err error) {
		c.target, c.detail = in.Project, in.Command
		if in.Project, err = r.folderOf(c, "", in.Project); err != nil {
			return in, err
		}
		return macros.SaveServer(c.ctx, in)
	})
	handle(r, ops.RemoveServer, func(c *call, in ops.ServerRef) (ops.None, error) {
		c.target = in.Project
		return ops.None{}, macros.RemoveServer(c.ctx, in.Project)
	})
	handle(r, ops.RestartServer, func(c *call, in ops.ServerRef) (deck.Run, error) {
		c.target = in.Project
		return macros.RestartServer(c.ctx, c.Command, in.Project)
	})
}

// folderOf returns a conversation's folder, or else one that the caller may name.
func (r *run) folderOf(c *call, session, dir string) (string, error) {
	switch {
	case session != "":
		record, err := r.Chats.Record(c.ctx, session)
		if err == nil && record.Dir == "" {
			err = deck.Errorf(deck.Conflict, "the conversation's folder is unknown on this machine")
		}
		return record.Dir, err
	case dir == "":
		return "", deck.Errorf(deck.Invalid, "name a folder")
	}
	dir = filepath.Clean(dir)
	return dir, r.Chats.Allow(c.ctx, chat.Order{Local: c.conn.unix != nil}, dir)
}

// offerFolders follows a message that was sent, so its failure is not the sender's.
func (r *run) offerFolders(c *call, name, text string) {
	if len(r.Workspace.Projects.Roots) == 0 {
		return
	}
	record, err := r.Chats.Record(c.ctx, name)
	if live, _ := r.Board.Session(record.Session); err == nil && live.Origin == deck.InChat {
		err = r.Workspace.Projects.Notice(c.ctx, record.Session, append([]string{record.Dir}, record.Settings.Folders...), text)
	}
	if err != nil {
		r.Log.Warn("could not offer a chat the projects that its message names", "error", err)
	}
}
