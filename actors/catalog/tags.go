package catalog

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deckd/actors/deck"
)

func tidy(tag string) string { return strings.Join(strings.Fields(tag), " ") }

func indexOf(tags []string, tag string) int {
	return slices.IndexFunc(tags, func(other string) bool { return strings.EqualFold(other, tag) })
}

// Tag adds and removes tags of any conversation.
func (c *Catalog) Tag(ctx context.Context, name string, add, remove []string) (deck.Tagged, error) {
	id, err := c.identify(ctx, name)
	if err != nil {
		return deck.Tagged{}, err
	}
	return c.retag(ctx, id, func(all map[string][]string) ([]string, error) { return changed(all, all[id], add, remove) })
}

// Inherit gives a new chat the tags of the conversation that it was made from.
func (c *Catalog) Inherit(ctx context.Context, from, to string) error {
	_, err := c.retag(ctx, to, func(all map[string][]string) ([]string, error) { return all[from], nil })
	return err
}

// identify spares a whole id the wait for the ledger.
func (c *Catalog) identify(ctx context.Context, name string) (string, error) {
	if known, err := c.Ledger.Describe(ctx, name); err != nil || len(known) > 0 {
		return name, err
	}
	return c.Resolve(ctx, name)
}

func (c *Catalog) retag(ctx context.Context, id string, change func(all map[string][]string) ([]string, error)) (deck.Tagged, error) {
	c.tagging.Lock()
	defer c.tagging.Unlock()
	var tags []string
	all, err := c.Store.Tags(ctx)
	if err == nil {
		tags, err = change(all)
	}
	if err == nil && !slices.Equal(tags, all[id]) {
		err = c.Store.SetTags(ctx, id, tags)
		c.Board.Changed(deck.TagsTopic, id)
	}
	return deck.Tagged{ID: id, Tags: append([]string{}, tags...)}, err
}

// changed spells a new tag as it is spelt elsewhere, since a phone capitalises what a laptop does not.
func changed(all map[string][]string, tags, add, remove []string) ([]string, error) {
	tags = slices.Clone(tags)
	for _, tag := range remove {
		if i := indexOf(tags, tidy(tag)); i >= 0 {
			tags = slices.Delete(tags, i, i+1)
		}
	}
	for _, tag := range add {
		switch tag = tidy(tag); {
		case tag == "" || utf8.RuneCountInString(tag) > deck.MaxTagLength:
			return nil, deck.Errorf(deck.Invalid, "a tag has 1 to %d characters", deck.MaxTagLength)
		case strings.ContainsFunc(tag, unicode.IsControl):
			return nil, deck.Errorf(deck.Invalid, "a tag holds no control characters")
		case indexOf(tags, tag) >= 0:
			continue
		case len(tags) >= deck.MaxTags:
			return nil, deck.Errorf(deck.TooLarge, "a conversation has at most %d tags; remove one first", deck.MaxTags)
		}
		for _, others := range all {
			if i := indexOf(others, tag); i >= 0 {
				tag = others[i]
				break
			}
		}
		tags = append(tags, tag)
	}
	slices.Sort(tags)
	return tags, nil
}
