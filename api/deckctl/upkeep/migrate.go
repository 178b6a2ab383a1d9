package upkeep

import (
	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
)

// NewMigrate makes `migrate`.
func NewMigrate(env *cli.Env) *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Copy the SQLite store into PostgreSQL",
		Long: `Copy the SQLite store into an empty PostgreSQL database, whole or not at all.
It needs deckd stopped, and leaves the SQLite files as they are.`,
		Example: `  deckctl daemon stop
  deckctl migrate --to postgres://deckd@db.example.com/deckd`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var variables []string
			if url != "" { // Other users can read a program's arguments.
				variables = []string{"DECKD_DATABASE_URL=" + url}
			}
			said, err := runStopped(cmd.Context(), env, variables, "--migrate")
			if err == nil {
				env.Out.Printf("%sSet that URL as database.url in config.toml, or as DECKD_DATABASE_URL.\nThen start deckd with `deckctl daemon start`.\n", said)
			}
			return err
		},
	}
	cli.TextFlag(cmd, &url, "to", "the database's `URL`; DECKD_DATABASE_URL by default")
	return cmd
}
