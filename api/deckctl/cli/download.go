package cli

import (
	"context"
	"io"

	"deckd/api/client"
	"deckd/api/ops"
)

// Download starts an operation that gives a file, which may take any time. The caller closes it.
func Download[In any](ctx context.Context, env *Env, op ops.Op[In, ops.Download], in In) (io.ReadCloser, error) {
	// A quick call first, since nothing else would tell a frozen deckd from a busy one.
	if _, err := Call(ctx, env, ops.Health, ops.None{}); err != nil {
		return nil, err
	}
	file, err := client.Download(ctx, env.client, op, in)
	return file, explain(err)
}
