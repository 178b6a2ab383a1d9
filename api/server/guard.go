package server

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'"

// guardBrowser keeps other sites from reaching deckd through a browser on this machine.
func guardBrowser(c *fiber.Ctx) error {
	if connOf(c).unix != nil {
		return c.Next()
	}
	c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "no-referrer")
	c.Set(fiber.HeaderCrossOriginResourcePolicy, "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")

	// Any port will do, so that an SSH tunnel works; a name that an attacker's DNS could answer for will not.
	host := string(c.Request().Header.Host())
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); !strings.EqualFold(name, "localhost") && (err != nil || !address.IsLoopback()) {
		return deck.Errorf(deck.Forbidden, "the Host header must name localhost or a loopback address")
	}
	if origin := c.Get(fiber.HeaderOrigin); origin != "" && !strings.EqualFold(origin, "http://"+host) {
		return deck.Errorf(deck.Forbidden, "calls from another origin are refused")
	}
	return c.Next()
}
