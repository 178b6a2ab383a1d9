package config

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"deckd/actors/deck"
)

const longestGrace = 10 * time.Minute

// Alerts are the settings on alerts that stand in the file. Channels, quiet hours and mutes are stored.
type Alerts struct {
	deck.AlertPolicy
	// Desktop lets deckd show notifications there, and ask whether it is in use.
	Desktop     bool
	PushHosts   []string
	PushContact string
}

func alertSettings() []setting {
	return []setting{
		{"alerts.grace", "5s", setGrace},
		{"alerts.away_after", "2m", setAwayAfter},
		{"alerts.follow_up", "2m", func(c *Config, value string) error { return setLimit(&c.Alerts.FollowUp, value, time.Second) }},
		{"alerts.text", "plain", choose(func(c *Config, value string) {
			c.Alerts.Titles, c.Alerts.Details = value != "plain", value == "full"
		}, "plain", "titles", "full")},
		{"alerts.desktop", "true", choose(func(c *Config, value string) { c.Alerts.Desktop = value == "true" }, "true", "false")},
		{"alerts.push_hosts", "", setPushHosts},
		// Apple refuses a contact whose domain does not exist, and a real one is not deckd's to give away.
		{"alerts.push_contact", "mailto:deckd@example.com", setPushContact},
	}
}

func setGrace(c *Config, value string) (err error) {
	if c.Alerts.Grace, err = time.ParseDuration(value); err != nil || c.Alerts.Grace < 0 || c.Alerts.Grace > longestGrace {
		return fmt.Errorf(`is %q; use a duration such as "5s", from 0s to 10m`, value)
	}
	return nil
}

func setAwayAfter(c *Config, value string) error {
	age, ok := deck.ParseAge(value)
	if c.Alerts.AwayAfter = age; !ok {
		return fmt.Errorf(`is %q; use a duration such as "2m", at least 1s`, value)
	}
	return nil
}

func setPushHosts(c *Config, value string) error {
	for host := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		if address, err := url.Parse("https://" + host); err != nil || address.Host != host || strings.Contains(host, "*") {
			return fmt.Errorf(`holds %q; list hosts as their endpoints write them, such as "push.example.com, 127.0.0.1:8080"`, host)
		}
		c.Alerts.PushHosts = append(c.Alerts.PushHosts, host)
	}
	return nil
}

func setPushContact(c *Config, value string) error {
	address, err := url.Parse(value)
	if c.Alerts.PushContact = value; err != nil ||
		(address.Scheme != "mailto" || !strings.Contains(address.Opaque, "@")) && (address.Scheme != "https" || address.Host == "") {
		return fmt.Errorf(`is %q; use a mailto: or https: address, such as "mailto:you@example.com"`, value)
	}
	return nil
}
