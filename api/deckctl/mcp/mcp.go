// Package mcp is `deckctl mcp`, which serves deckd's tools to an agent.
package mcp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/mcp"
	"deckd/api/ops"
)

// New makes `mcp`.
func New(env *cli.Env) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve deckd's tools to an agent over MCP",
		Long: `Serve the Model Context Protocol on standard input and output. An agent can then read sessions and
tasks, and propose tasks. deckd gives its own workers, reviewers and orchestrator their tools by itself.

With --http each call needs a token from ` + "`deckctl token create`" + `, whose scope decides what it may do.`,
		Example: `  claude mcp add --scope user deckd -- deckctl mcp
  codex mcp add deckd -- deckctl mcp
  deckctl mcp --http 127.0.0.1:7421`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if address != "" {
				return serveHTTP(cmd.Context(), env, address)
			}
			home, err := env.Paths()
			if err != nil {
				return err
			}
			if env.Interactive {
				env.Note("This waits for an agent on standard input; see `deckctl mcp --help`. Ctrl-C ends it.")
			}
			return mcp.ServeStdio(cmd.Context(), home.Socket(), deck.DutyRole(os.Getenv(deck.RoleVariable)), os.Stdin, os.Stdout)
		},
	}
	cli.TextFlag(cmd, &address, "http", "serve streamable HTTP on this loopback `ADDRESS`")
	return cmd
}

func serveHTTP(ctx context.Context, env *cli.Env, address string) error {
	if err := mcp.CheckAddress(address); err != nil {
		return cli.Usagef("--http: %w", err)
	}
	ctx, cancel := cli.Interruptible(ctx)
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: mcp.Handler(func(ctx context.Context) (string, error) {
		status, err := cli.Call(ctx, env, ops.Status, ops.None{})
		return status.URL, err
	})}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	env.Out.Printf("http://%s%s\n", listener.Addr().String(), mcp.Path)
	_ = env.Flush() // The error sticks, and the last flush reports it.
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
