package server

import (
	"fmt"
	"io"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeUpkeep() {
	handle(r, ops.Prune, func(c *call, in ops.PruneOptions) (deck.Pruning, error) {
		pruning, err := r.Upkeep.Prune(c.ctx, in.OlderThan, in.Apply)
		if c.detail = "a dry run"; in.Apply {
			c.detail = fmt.Sprintf("the bodies of %d events before %s", pruning.Events, pruning.Before.Format(time.RFC3339))
		}
		return pruning, err
	})
	r.register(ops.Backup.Spec, r.backup)
}

// backup is a download, so that deckd opens no path that a caller names. If it breaks off, so does the connection.
func (r *run) backup(c *fiber.Ctx, grant access.Grant) error {
	ctx, cancel := r.lifetime(c, ops.Backup.Spec, grant)
	defer cancel()
	file, err := r.Upkeep.Backup(ctx)
	if r.audit(ops.Backup.Spec, &call{Command: deck.Command{By: grant.Principal}}, err); err != nil {
		return err
	}
	c.Attachment("deckd-" + time.Now().Format(time.DateOnly) + ".tar.gz")
	c.Set(fiber.HeaderContentType, "application/gzip")
	return c.SendStream(whileGranted{file, grant})
}

// whileGranted is a download that breaks off when its reader is revoked.
type whileGranted struct {
	io.ReadCloser
	grant access.Grant
}

func (w whileGranted) Read(data []byte) (int, error) {
	if err := w.grant.Err(); err != nil {
		return 0, err
	}
	return w.ReadCloser.Read(data)
}
