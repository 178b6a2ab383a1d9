package server

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; " +
	"connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types worker"

const callerKey = "caller"

// caller is where a call comes from. It is zero on the Unix socket.
type caller struct {
	address netip.Addr
	// remote says that the call came over TLS or through a proxy, and so is never to be taken for this machine's.
	remote bool
	origin string // deckd's, as the caller sees it
}

func callerOf(c *fiber.Ctx) caller {
	from, _ := c.Locals(callerKey).(caller)
	return from
}

// guardBrowser keeps other sites from reaching deckd through a browser, and notes who is calling.
func (r *run) guardBrowser(c *fiber.Ctx) error {
	if connOf(c).unix != nil {
		return c.Next()
	}
	if connOf(c).hub != nil || connOf(c).device != nil {
		c.Locals(callerKey, caller{remote: true})
		return c.Next()
	}
	c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "no-referrer")
	c.Set(fiber.HeaderCrossOriginResourcePolicy, "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")

	if conn := connOf(c); conn.follower != nil {
		return fromFollower(c, conn)
	}
	from, err := r.locate(c)
	if err != nil {
		return err
	}
	if origin := c.Get(fiber.HeaderOrigin); origin != "" && !strings.EqualFold(origin, from.origin) {
		return deck.Errorf(deck.Forbidden, "calls from another origin are refused; behind a reverse proxy, set public_url and have the proxy add X-Forwarded-For")
	}
	// A browser sends no Origin with an image or a link, yet it does send a panel's certificate.
	if site := c.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" && strings.HasPrefix(c.Path(), "/v1/") {
		return deck.Errorf(deck.Forbidden, "calls from another site are refused")
	}
	c.Locals(callerKey, from)
	return c.Next()
}

// locate refuses a Host that a stranger's DNS could answer for. Any port will do, so that a tunnel works.
func (r *run) locate(c *fiber.Ctx) (caller, error) {
	conn, public := connOf(c), r.Reach.PublicURL
	host := string(c.Request().Header.Host())
	name := hostName(host)
	address, _ := netip.ParseAddr(name)
	_, publicHost, _ := strings.Cut(public, "://")
	isPublic := public != "" && name == hostName(publicHost)
	from := caller{address: conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap(), remote: true}

	if conn.tls != nil { // Anybody there can write a header, so none is believed.
		own := r.Reach.Answers(name)
		if !own && !isPublic {
			return from, deck.Errorf(deck.Forbidden, "the Host header must be one of the names that `deckctl expose` lists; tls.name in config.toml adds one")
		}
		if from.origin = "https://" + host; !own || public != "" && c.Get(fiber.HeaderOrigin) == public {
			from.origin = public
		}
		return from, nil
	}
	isLocal := name == "localhost" || address.IsLoopback()
	chain := c.Request().Header.PeekAll(fiber.HeaderXForwardedFor)
	switch {
	case !isLocal && !isPublic:
		return from, deck.Errorf(deck.Forbidden, "the Host header must name localhost, a loopback address or the host of public_url")
	case conn.tunnelled: // It is neither this machine nor its proxy.
		from.origin = "http://" + host
	case public != "" && len(chain) > 0:
		from.origin = public
		if client := lastHop(string(chain[len(chain)-1])); client.IsValid() {
			from.address = client
		}
	case !isLocal:
		// Were such a proxy to work, a caller could send Host: localhost through it and pass for this machine's.
		return from, deck.Errorf(deck.Forbidden, "the proxy must add X-Forwarded-For; in nginx, proxy_set_header X-Forwarded-For $remote_addr")
	default:
		from.origin = "http://" + host
		from.remote = len(chain) > 0 || c.Get(fiber.HeaderForwarded) != "" || c.Get("X-Real-Ip") != ""
	}
	return from, nil
}

func hostName(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

// lastHop is the one address in X-Forwarded-For that the proxy wrote, and not its client.
func lastHop(chain string) netip.Addr {
	hop := strings.TrimSpace(chain[strings.LastIndexByte(chain, ',')+1:])
	address, err := netip.ParseAddr(hop)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(hop)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
