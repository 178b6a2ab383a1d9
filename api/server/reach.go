package server

import (
	"cmp"
	"crypto/tls"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeReach() {
	read(r, ops.GetReach, r.Reach.State)
	handle(r, ops.Expose, func(c *call, in deck.Opening) (deck.Reach, error) {
		if c.target = string(in.Exposure); in.MDNS {
			c.detail = "with mDNS"
		}
		return r.Reach.Expose(c.ctx, in)
	})
	handle(r, ops.CreatePanel, func(c *call, in ops.NewPanel) (deck.Panel, error) {
		c.target, c.detail = in.Name, "scope "+string(in.Scope)
		return r.Reach.AddPanel(c.ctx, in.PublicKey, func() (deck.Device, error) {
			credential, err := r.Gate.Admit(c.ctx, c.grant, deck.Device{Name: in.Name, Kind: deck.PanelDevice, Scope: in.Scope})
			return credential.Device, err
		})
	})
	r.app.Use(deck.AuthorityPath, r.authority) // A file like the page's, and so no operation.
}

// authority serves the CA's certificate under the type at which a phone offers to install it.
func (r *run) authority(c *fiber.Ctx) error {
	certificate := r.Reach.AuthorityPEM()
	if certificate == nil || c.Method() != fiber.MethodGet || c.Path() != deck.AuthorityPath {
		return deck.Errorf(deck.NotFound, "deckd serves its CA's certificate only while it uses one, at GET %s", deck.AuthorityPath)
	}
	c.Set(fiber.HeaderContentType, "application/x-x509-ca-cert")
	return c.Send(certificate)
}

// loginBase is where a login link leads: to deckd as whoever asks reaches it, or through the proxy for a link that is passed on.
func (r *run) loginBase(c *call, sameUser bool) string {
	switch {
	case sameUser:
		return r.loopbackURL(c)
	case c.from.remote:
		return c.from.origin
	}
	return cmp.Or(r.Reach.State().PublicURL, r.loopbackURL(c))
}

// networkServer serves the same routes over TCP. A body is read before its caller is authorized, so one without a known token is kept small.
func (r *run) networkServer(strangerBytes int) *fasthttp.Server {
	local := r.app.Server()
	return &fasthttp.Server{
		Handler: local.Handler, ErrorHandler: local.ErrorHandler, Logger: local.Logger,
		NoDefaultServerHeader: true, NoDefaultDate: true, DisablePreParseMultipartForm: true,
		MaxRequestBodySize: maxBodyBytes, ReadBufferSize: maxHeaderBytes, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		HeaderReceived: func(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
			if r.Gate.Knows(ops.Bearer(string(header.Peek(fiber.HeaderAuthorization)))) || r.fromAssistant(header) {
				return bodyLimit(header)
			}
			return fasthttp.RequestConfig{MaxRequestBodySize: strangerBytes}
		},
	}
}

func panelOf(state tls.ConnectionState) (id string) {
	if len(state.VerifiedChains) == 0 {
		return ""
	}
	return state.VerifiedChains[0][0].Subject.SerialNumber
}
