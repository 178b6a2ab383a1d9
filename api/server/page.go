package server

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
)

const indexFile = "index.html"

// page serves the built page's files. They hold no secret, so they need no credential.
func (r *run) page(c *fiber.Ctx) error {
	name := cmp.Or(strings.TrimPrefix(c.Path(), "/"), indexFile)
	content, err := fs.ReadFile(r.Page, name)
	if err != nil && name == indexFile {
		return deck.Errorf(deck.NotFound, "this deckd was built without its page; build it with `make build`")
	}
	if err != nil {
		return fiber.ErrNotFound
	}
	if strings.HasPrefix(name, "assets/") { // Their names hold a hash of their content.
		c.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	return c.Type(path.Ext(name), "utf-8").Send(content)
}
