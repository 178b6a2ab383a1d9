package server

import (
	"slices"

	"deckd/actors/deck"
	"deckd/actors/relay"
)

// withhold takes from a reply to the hub whatever names a project that is not shared.
func (c *conn) withhold(out any) {
	if c.hub == nil || c.hub.Terms.SharesAll() {
		return
	}
	terms := c.hub.Terms
	switch out := out.(type) {
	case *deck.Session: // The other session may be one that is not shared.
		out.Collision, out.CollidesWith, out.Collisions = "", "", 0
	case *deck.SessionDetail:
		c.withhold(&out.Session)
		out.SharedFiles = nil
	case *deck.Chat:
		c.withhold(&out.SessionDetail)
		out.Settings.Folders = sharedFolders(terms, out.Settings.Folders)
	case *deck.ChatUpdate:
		if out.Chat != nil {
			out.Chat = new(*out.Chat) // Other followers have the same one.
			c.withhold(out.Chat)
		}
	case *deck.LaunchOptions:
		out.Folders = sharedFolders(terms, out.Folders)
	case *deck.ChatOptions:
		out.Folders = sharedFolders(terms, out.Folders)
	case *[]deck.Project:
		*out = slices.DeleteFunc(slices.Clone(*out), func(project deck.Project) bool { return !terms.SharesFolder(project.Path) })
	}
}

func sharedFolders(terms relay.Terms, folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(dir string) bool { return !terms.SharesFolder(dir) })
}
