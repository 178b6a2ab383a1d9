package grant

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strconv"

	"deckd/actors/deck"
	"deckd/config/textfile"
)

const (
	maxBriefings = 32
	maxReplies   = 100
	avatarName   = "avatar"
)

func indexOf(notes []deck.GrantNote, id string) int {
	return slices.IndexFunc(notes, func(note deck.GrantNote) bool { return note.ID == id })
}

func checkText(what string, text []byte, limit int) error {
	switch err := textfile.Check("the "+what, string(text), limit); {
	case len(text) > limit:
		return deck.Errorf(deck.TooLarge, "a %s takes at most %d KiB", what, limit>>10)
	case err != nil:
		return deck.Errorf(deck.Invalid, "%v", err)
	case len(bytes.TrimSpace(text)) == 0:
		return deck.Errorf(deck.Invalid, "the %s is empty", what)
	}
	return nil
}

func (r *Record) newNote(prefix string, text []byte) deck.GrantNote {
	r.Notes++
	return deck.GrantNote{ID: prefix + strconv.Itoa(r.Notes), Bytes: len(text), CreatedAt: now()}
}

// Share gives a grant a briefing, which is then its last.
func (g *Grants) Share(ctx context.Context, ref, title string, text []byte) (deck.AssistantGrant, error) {
	text, err := io.ReadAll(textfile.Decode(bytes.NewReader(text)))
	if err != nil {
		return deck.AssistantGrant{}, err
	}
	if err := checkText("briefing", text, deck.MaxBriefingBytes); err != nil {
		return deck.AssistantGrant{}, err
	}
	return g.change(ctx, ref, func(r *Record) (Contents, error) {
		if r.shown().State == deck.GrantDisconnected {
			return nil, deck.Errorf(deck.Conflict, "%s is disconnected and could not read it; connect the assistant again, and share with its new grant", r.ID)
		}
		if len(r.Briefings) >= maxBriefings {
			return nil, deck.Errorf(deck.Conflict, "a grant holds at most %d briefings; `deckctl grants rm %s ID` removes one", maxBriefings, r.ID)
		}
		note := r.newNote("b", text)
		note.Title = cmp.Or(deck.Line(title, deck.NameLimit), "Briefing")
		r.Briefings = append(r.Briefings, note)
		return Contents{note.ID: text}, nil
	})
}

// Reply keeps what an assistant says, about one of its briefings or none.
func (g *Grants) Reply(ctx context.Context, grant Record, briefing, text string) (note deck.GrantNote, err error) {
	if err := checkText("reply", []byte(text), deck.MaxReplyBytes); err != nil {
		return note, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch grant, err = g.store.Grant(ctx, grant.ID); {
	case err != nil:
		return note, err
	case grant.ID == "":
		return note, deck.Errorf(deck.Unauthorized, "this connection was revoked")
	case briefing != "" && indexOf(grant.Briefings, briefing) < 0:
		return note, noBriefing()
	case len(grant.Replies) >= maxReplies:
		return note, deck.Errorf(deck.Conflict, "%d replies are kept already; the host must remove some first", maxReplies)
	}
	note = grant.newNote("r", []byte(text))
	note.Briefing = briefing
	grant.Replies = append(grant.Replies, note)
	return note, g.store.PutGrant(ctx, grant, Contents{note.ID: []byte(text)})
}

func noBriefing() error {
	return deck.Errorf(deck.NotFound, "no briefing of that id is shared with you")
}

func noNote(r *Record, id string) error {
	return deck.Errorf(deck.NotFound, "%s has no briefing or reply %q; `deckctl grants show %[1]s` lists them", r.ID, deck.Line(id, deck.NameLimit))
}

func (g *Grants) withText(ctx context.Context, grant string, notes []deck.GrantNote, id string, missing error) (deck.GrantNote, error) {
	at := indexOf(notes, id)
	if at < 0 {
		return deck.GrantNote{}, missing
	}
	text, err := g.store.GrantContent(ctx, grant, id)
	if err == nil && text == nil { // It was removed just now.
		err = missing
	}
	note := notes[at]
	note.Text = string(text)
	return note, err
}

// Briefing is what an assistant may read.
func (g *Grants) Briefing(ctx context.Context, grant Record, id string) (deck.GrantNote, error) {
	return g.withText(ctx, grant.ID, grant.Briefings, id, noBriefing())
}

// Get returns a grant, without its texts.
func (g *Grants) Get(ctx context.Context, ref string) (deck.AssistantGrant, error) {
	record, err := g.find(ctx, ref)
	return record.shown(), err
}

// Note returns a briefing or a reply with its text, for the host.
func (g *Grants) Note(ctx context.Context, ref, id string) (deck.GrantNote, error) {
	record, err := g.find(ctx, ref)
	if err != nil {
		return deck.GrantNote{}, err
	}
	return g.withText(ctx, record.ID, slices.Concat(record.Briefings, record.Replies), id, noNote(&record, id))
}

// RemoveNote deletes a briefing or a reply.
func (g *Grants) RemoveNote(ctx context.Context, ref, id string) (deck.AssistantGrant, error) {
	return g.change(ctx, ref, func(r *Record) (Contents, error) {
		for _, notes := range []*[]deck.GrantNote{&r.Briefings, &r.Replies} {
			if at := indexOf(*notes, id); at >= 0 {
				*notes = slices.Delete(*notes, at, at+1)
				return Contents{id: nil}, nil
			}
		}
		return nil, noNote(r, id)
	})
}

// SetAvatar gives a grant a picture, which deckd never decodes.
func (g *Grants) SetAvatar(ctx context.Context, ref string, picture []byte) (deck.AssistantGrant, error) {
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/webp"}, http.DetectContentType(picture)) {
		return deck.AssistantGrant{}, deck.Errorf(deck.Invalid, "an avatar must be a PNG, JPEG or WebP picture")
	}
	return g.change(ctx, ref, func(r *Record) (Contents, error) {
		r.Avatar = deck.Digest(string(picture))
		return Contents{avatarName: picture}, nil
	})
}

// ResetAvatar takes a grant's picture away.
func (g *Grants) ResetAvatar(ctx context.Context, ref string) (deck.AssistantGrant, error) {
	return g.change(ctx, ref, func(r *Record) (Contents, error) {
		r.Avatar = ""
		return Contents{avatarName: nil}, nil
	})
}

// Avatar returns a grant's picture.
func (g *Grants) Avatar(ctx context.Context, ref string) (deck.Avatar, error) {
	record, err := g.find(ctx, ref)
	if err != nil {
		return deck.Avatar{}, err
	}
	picture, err := g.store.GrantContent(ctx, record.ID, avatarName)
	if err == nil && picture == nil {
		err = deck.Errorf(deck.NotFound, "%s has no avatar", record.ID)
	}
	return deck.Avatar{URL: "data:" + http.DetectContentType(picture) + ";base64," + base64.StdEncoding.EncodeToString(picture)}, err
}
