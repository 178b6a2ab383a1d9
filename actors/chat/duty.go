package chat

import (
	"slices"
	"strings"

	"deckd/actors/deck"
)

func (c *Chats) duty(session string, first deck.Duty) deck.Duty {
	if session == "" || c.Duty == nil {
		return first
	}
	return c.Duty(session)
}

// accessOf is a duty's access, unless a person has chosen a mode instead.
func accessOf(duty deck.Duty, record Record) deck.Access {
	if record.Settings.Mode != "" && duty.Access != deck.ReadAccess {
		return deck.AskAccess
	}
	return duty.Access
}

// Access says what a session's process may do unasked, and in which folder. It is empty for a session without a duty.
func (c *Chats) Access(session string) (access deck.Access, dir string) {
	c.mu.Lock()
	v := c.conversations[session]
	c.mu.Unlock()
	if v == nil {
		return "", ""
	}
	record, p := v.state()
	if p == nil {
		return "", ""
	}
	return accessOf(p.duty, record), record.Dir
}

// confine keeps a reader's git from writing its index, and from taking the settings of a bare repository among the files.
func confine(launch *deck.ChatLaunch) {
	const settings = "GIT_CONFIG_PARAMETERS"
	launch.Mode = ""
	launch.Env = append(slices.Clip(launch.Env), "GIT_OPTIONAL_LOCKS=0",
		settings+"="+strings.TrimSpace(deck.Getenv(launch.Env, settings)+" 'safe.bareRepository=explicit'"))
}
