// Package changes holds the command that shows a session's changes and sends comments on them.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	uncommitted, stat, json bool
	comments                []string
}

// New makes `diff`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	cmd := &cobra.Command{
		Use:   "diff SESSION",
		Short: "Show a session's changes, or comment on them",
		Long: `Show how a session's checkout has changed since the session began, commits and untracked files included.
Changes that others have made there show too.

With --comment, the comments are sent together as the session's next prompt.`,
		Example: `  deckctl diff 3f2a --stat
  deckctl diff 3f2a -c "src/retry.go:42: this never gives up" -c "README.md: say so here too"`,
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), ops.SessionRef{ID: args[0]})
		},
	}
	cmd.Flags().BoolVar(&o.uncommitted, "uncommitted", false, "leave out what is committed")
	cmd.Flags().BoolVar(&o.stat, "stat", false, "list only the files")
	cmd.Flags().StringArrayVarP(&o.comments, "comment", "c", nil, "send `\"FILE[:LINE]: TEXT\"`; may be repeated")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) run(ctx context.Context, ref ops.SessionRef) error {
	changes, err := cli.Call(ctx, o.Env, ops.GetChanges, ops.ChangesQuery{SessionRef: ref, Uncommitted: o.uncommitted})
	switch {
	case err != nil:
		return err
	case len(o.comments) > 0:
		return o.send(ctx, ref, changes)
	case o.json:
		return o.Out.JSON(changes)
	}
	Print(o.Env, changes, o.stat)
	return nil
}

// Print shows changes to a person, or with stat only their files.
func Print(env *cli.Env, changes deck.Changes, stat bool) {
	o := options{Env: env}
	switch {
	case len(changes.Files) == 0:
		o.Note("Nothing has changed in %s.", screen.Line(changes.Root))
	case stat:
		o.printStat(changes.Files)
	default:
		for _, file := range changes.Files {
			o.printFile(file)
		}
	}
	if changes.Omitted > 0 {
		o.Note("Left out: %s more.", deck.Count(changes.Omitted, "file"))
	}
}

func name(file deck.FileChange) string {
	return screen.RevealLine(strings.TrimPrefix(file.OldPath+" → "+file.Path, " → "))
}

func (o *options) printStat(files []deck.FileChange) {
	rows := make([][]screen.Styled, len(files))
	for i, file := range files {
		rows[i] = []screen.Styled{screen.Dim.Of(string(file.Status)), screen.Green.Of("+" + strconv.Itoa(file.Added)), screen.Red.Of("-" + strconv.Itoa(file.Removed)), {Text: name(file)}}
		if file.Binary {
			rows[i][1], rows[i][2] = screen.Dim.Of("binary"), screen.Styled{}
		}
	}
	o.Out.Table([]screen.Column{{Header: "STATUS", Drop: 1}, {Header: "ADDED", Right: true}, {Header: "REMOVED", Right: true}, {Header: "FILE", Min: 20}}, rows)
}

// printFile gives a terminal the line numbers that comments take, and a pipe a unified diff.
func (o *options) printFile(file deck.FileChange) {
	if o.Out.Terminal() {
		o.Out.Printf("\n%s %s\n", screen.Bold.Of(name(file)), screen.Dim.Of(string(file.Status)))
	} else {
		from, to := "a/"+cmp.Or(file.OldPath, file.Path), "b/"+file.Path
		switch file.Status {
		case deck.FileAdded:
			from = "/dev/null"
		case deck.FileDeleted:
			to = "/dev/null"
		}
		o.Out.Printf("--- %s\n+++ %s\n", screen.RevealLine(from), screen.RevealLine(to))
	}
	for number, line := range numbered(file.Patch) {
		if o.Out.Terminal() {
			o.Out.Printf("%s ", screen.Dim.Of(fmt.Sprintf("%5s", strings.TrimLeft(strconv.Itoa(number), "0"))))
		}
		o.Out.Printf("%s\n", screen.DiffStyle(line).Of(screen.Reveal(strings.TrimSuffix(line, "\r"))))
	}
	if file.Binary {
		o.Out.Printf("%s\n", screen.Dim.Of("Binary, or over 2 MiB."))
	} else if file.Clipped {
		o.Out.Printf("%s\n", screen.Yellow.Of("The rest is left out, as it is too long."))
	}
}

// numbered gives each line of a patch with its number in the new file, or 0 if it is not in there.
func numbered(patch string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		next := 0
		for line := range strings.Lines(patch) {
			number := 0
			switch line[0] {
			case '@':
				_, start, _ := strings.Cut(line, " +")
				_, _ = fmt.Sscanf(start, "%d", &next) // git wrote it.
			case '+', ' ':
				number, next = next, next+1
			}
			if !yield(number, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

// parseComment goes by the changed files, since a path may hold a colon.
func parseComment(text string, files []deck.FileChange) (comment deck.Comment, err error) {
	for _, file := range files {
		rest, named := strings.CutPrefix(text, file.Path+":")
		if !named || len(file.Path) < len(comment.Path) {
			continue
		}
		comment = deck.Comment{Path: file.Path, Text: rest}
		digits, remark, _ := strings.Cut(rest, ":")
		if number, err := strconv.ParseUint(digits, 10, 31); err == nil {
			comment.Line, comment.Text = int(number), remark
		}
		for number, line := range numbered(file.Patch) {
			if number > 0 && number == comment.Line {
				comment.Quote = line[1:]
			}
		}
	}
	if strings.TrimSpace(comment.Text) == "" {
		return comment, cli.Usagef("the comment %q is not FILE[:LINE]: TEXT with a file that --stat lists", deck.Line(text, deck.SummaryLimit))
	}
	return comment, nil
}

func (o *options) send(ctx context.Context, ref ops.SessionRef, changes deck.Changes) error {
	review := ops.Review{SessionRef: ref}
	for _, text := range o.comments {
		comment, err := parseComment(text, changes.Files)
		if err != nil {
			return err
		}
		review.Comments = append(review.Comments, comment)
	}
	message, err := cli.Call(ctx, o.Env, ops.SendReview, review)
	if err != nil {
		return err
	}
	return sessions.ReportSent(o.Env, message, o.json)
}
