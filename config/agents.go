package config

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"mvdan.cc/sh/v3/shell"

	"deckd/actors/deck"
)

const mostRestarts = 10

// agentSettings are those on how agents are started and watched.
func agentSettings() []setting {
	known := []setting{
		{"watchdog.stall_after", "10m", func(c *Config, value string) error { return setLimit(&c.Watchdog.StallAfter, value, time.Second) }},
		// Terminals tell their last output only to the second, and an agent needs time to answer a nudge.
		{"watchdog.restart_after", "10m", func(c *Config, value string) error { return setLimit(&c.Watchdog.RestartAfter, value, 4*time.Second) }},
		{"chat.idle", "10m", setChatIdle},
		{"watchdog.max_restarts", "3", setMaxRestarts},
	}
	for _, agent := range []string{"claude", "codex", "opencode", "gemini"} {
		known = append(known, setting{agent + ".args", "", func(c *Config, value string) error { return setArgs(c, agent, value) }})
	}
	return known
}

func setLimit(limit *time.Duration, value string, least time.Duration) error {
	const most = 30 * 24 * time.Hour
	age, ok := deck.ParseAge(value)
	if value != "off" && (!ok || age < least || age > most) {
		return fmt.Errorf(`is %q; use a duration such as "10m", from %s to 30d, or "off"`, value, least)
	}
	*limit = age
	return nil
}

func setChatIdle(c *Config, value string) error {
	age, ok := deck.ParseAge(value)
	if c.ChatIdle = age; !ok {
		return fmt.Errorf(`is %q; use a duration such as "10m", of at least 1s`, value)
	}
	return nil
}

func setMaxRestarts(c *Config, value string) error {
	count, err := strconv.Atoi(value)
	if c.Watchdog.MaxRestarts = count; err != nil || count < 1 || count > mostRestarts {
		return fmt.Errorf("is %q; use a whole number from 1 to %d", value, mostRestarts)
	}
	return nil
}

// setArgs splits words as a shell does, with quotes, ~ and variables, but runs no command.
func setArgs(c *Config, agent, value string) error {
	if value == "" {
		return nil
	}
	words, err := shell.Fields(value, os.Getenv)
	if err != nil {
		return fmt.Errorf("is no list of a shell's words (%w); quote them as you would there", err)
	}
	if c.DefaultArgs == nil {
		c.DefaultArgs = map[string][]string{}
	}
	c.DefaultArgs[agent] = words
	return nil
}
