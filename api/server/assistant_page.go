package server

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/grant"
)

const approvalStyle = `
:root { color-scheme: light dark; font: 100%/1.5 system-ui, sans-serif; background: light-dark(#f5f4f0, #121419); color: light-dark(#20222b, #e7e9ee) }
body { margin: 12vh 1rem }
main { box-sizing: border-box; max-width: 32rem; margin: auto; padding: .75rem 1.5rem; overflow-wrap: anywhere; border-radius: 10px;
  border: 1px solid light-dark(#e1dfd8, #2c303c); background: light-dark(#fff, #1b1e26) }
h1 { font-size: 1.35rem; line-height: 1.25 }
code, #code { font-family: ui-monospace, Menlo, Consolas, monospace; user-select: all }
code { display: inline-block; font-size: .9em }
#code { padding: .6rem; border-radius: 6px; background: light-dark(#f4f3ef, #13151b); font-size: 2rem; font-weight: 600; letter-spacing: .08em; text-align: center }
.quiet { color: light-dark(#5f6370, #9ca3b4) }
.reason::first-letter { text-transform: uppercase }
`

// showPage sends a page that has no script, since it shares its origin with deckd's own. Every value is escaped.
func showPage(c *fiber.Ctx, status int, content string, values ...string) error {
	escaped := make([]any, len(values))
	for i, value := range values {
		escaped[i] = html.EscapeString(value)
	}
	style := sha256.Sum256([]byte(approvalStyle))
	c.Set(fiber.HeaderContentSecurityPolicy, "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(style[:])+
		"'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	return c.Status(status).Type("html", "utf-8").SendString(`<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">` +
		`<title>Connect to deckd</title><style>` + approvalStyle + `</style><main>` + fmt.Sprintf(content, escaped...) + `</main></html>`)
}

func showRefusal(c *fiber.Ctx, refusal *grant.Refusal) error {
	return showPage(c, http.StatusBadRequest, `<h1>Not connected</h1><p class="reason">%s.</p><p class="quiet">%s</p>`, refusal.Description, refusal.Code)
}

// askApproval sends the browser on, so that reloading keeps the code.
func (r *run) askApproval(v visit) error {
	params, err := parseParams(v.Request().URI().QueryString())
	if err != nil {
		return err
	}
	ticket, err := r.Grants.Ask(v.issuer, r.addressOf(v.Ctx), params)
	if err != nil {
		return err
	}
	return v.Redirect(waitPath+"?ticket="+ticket, http.StatusSeeOther)
}

// awaitApproval shows the code. The page then loads itself again, and stays in view while that call is held.
func (r *run) awaitApproval(v visit) error {
	ticket := v.Query("ticket")
	standing, settled, err := r.Grants.Standing(ticket)
	if err == nil && v.Query("hold") != "" {
		gone, stop := connOf(v.Ctx).watchDeparture()
		select {
		case <-settled:
		case <-gone:
		case <-r.closing:
		case <-time.After(longPoll):
		}
		stop()
		standing, _, err = r.Grants.Standing(ticket)
	}
	switch {
	case err != nil:
		return err
	case standing.Denied:
		return showPage(v.Ctx, http.StatusForbidden, `<h1>Not connected</h1><p>The host denied this request.</p><p><a href="%s">Go back to %s</a></p>`,
			standing.Return, standing.Site)
	case !standing.Pending:
		return v.Redirect(standing.Return, http.StatusSeeOther)
	}
	v.Set("Refresh", "1; url="+waitPath+"?hold=1&ticket="+ticket)
	return showPage(v.Ctx, http.StatusOK, `<h1>Connect <bdi>%[1]s</bdi> to deckd</h1>
<p>The access goes to <strong>%[2]s</strong>. It can read the briefings that you share with it and leave replies, and nothing else.</p>
<p id="code">%[3]s</p>
<p>On deckd's machine, run <code>deckctl grants approve %[3]s</code>, or enter the code under Outside assistants in deckd's System view.</p>
<p class="quiet">This page goes on by itself, and the code lasts ten minutes. If you did not start this from your own assistant, close it.</p>`,
		standing.Name, standing.Site, standing.Code)
}
