package grants

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// upload reads the file of -f.
func (o *options) upload(what string, limit int) ([]byte, error) {
	from := io.Reader(o.In)
	switch o.file {
	case "":
		return nil, cli.Usagef("name %s with -f FILE", what)
	case "-":
	default:
		file, err := os.Open(o.file)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	content, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if len(content) > limit {
		return nil, fmt.Errorf("the file is too large: %s takes at most %d KiB", what, limit>>10)
	}
	return content, err
}

func (o *options) share(ctx context.Context, args []string) error {
	text, err := o.upload("a briefing", deck.MaxBriefingBytes)
	if err != nil {
		return err
	}
	if o.file != "-" {
		o.title = cmp.Or(o.title, filepath.Base(o.file))
	}
	note, err := cli.Call(ctx, o.Env, ops.ShareBriefing, ops.NewBriefing{GrantRef: ops.GrantRef{ID: args[0]}, Title: o.title, Text: text})
	return o.report(note, err, "Shared %s as %s. Ask the assistant to read it.", note.Title, note.ID)
}

func (o *options) avatar(ctx context.Context, args []string) error {
	ref := ops.GrantRef{ID: args[0]}
	if o.reset && o.file != "" {
		return cli.Usagef("use -f or --reset, not both")
	}
	if o.reset {
		g, err := cli.Call(ctx, o.Env, ops.ResetAvatar, ref)
		return o.report(g, err, "%s has no avatar now.", g.Name)
	}
	picture, err := o.upload("an avatar", deck.MaxAvatarBytes)
	if err != nil {
		return err
	}
	g, err := cli.Call(ctx, o.Env, ops.SetAvatar, ops.NewAvatar{GrantRef: ref, Picture: picture})
	return o.report(g, err, "Set the avatar of %s.", g.Name)
}

func noteRef(grant, note string) ops.GrantNoteRef {
	return ops.GrantNoteRef{GrantRef: ops.GrantRef{ID: grant}, Note: note}
}

func (o *options) show(ctx context.Context, args []string) error {
	g, err := cli.Call(ctx, o.Env, ops.GetGrant, ops.GrantRef{ID: args[0]})
	for i := 0; i < len(g.Replies) && err == nil; i++ {
		g.Replies[i], err = cli.Call(ctx, o.Env, ops.ReadGrantNote, noteRef(g.ID, g.Replies[i].ID))
	}
	if err := o.report(g, err, "%s  %s at %s, %s", screen.Bold.Of(g.ID), g.Name, g.Site, g.State); err != nil || o.json {
		return err
	}
	for _, note := range g.Briefings {
		o.Out.Printf("%s  %s  %s\n", screen.Bold.Of(note.ID), note.Title, screen.Dim.Of(deck.Count(note.Bytes, "byte")+", shared "+o.Ago(note.CreatedAt)))
	}
	for _, note := range g.Replies {
		o.Out.Printf("%s  %s  %s\n", screen.Bold.Of(note.ID), cli.JoinSet(" to ", "Reply", note.Briefing), screen.Dim.Of(o.Ago(note.CreatedAt)))
		o.Out.Quote(note.Text, nil)
	}
	if len(g.Replies) == 0 {
		o.Note("No replies.")
	}
	return nil
}

func (o *options) read(ctx context.Context, args []string) error {
	note, err := cli.Call(ctx, o.Env, ops.ReadGrantNote, noteRef(args[0], args[1]))
	return o.report(note, err, "%s", strings.TrimSuffix(note.Text, "\n"))
}

func (o *options) remove(ctx context.Context, args []string) error {
	g, err := cli.Call(ctx, o.Env, ops.RemoveGrantNote, noteRef(args[0], args[1]))
	return o.report(g, err, "Deleted %s of %s.", args[1], g.Name)
}
