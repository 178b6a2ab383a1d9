package projects

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deckd/actors/deck"
)

const (
	// A shorter name is more often a word.
	shortestName = 3
	// offersAtOnce keeps a pasted listing of the root from burying the composer.
	offersAtOnce = 3
)

// Notice offers a chat each project that a message names, unless it has been asked about or the chat can work there.
func (p *Projects) Notice(ctx context.Context, session string, folders []string, text string) error {
	text = strings.ToLower(text)
	named := slices.DeleteFunc(p.List(), func(project deck.Project) bool { return covered(project, folders) || !p.names(text, project) })
	if len(named) == 0 {
		return nil
	}
	return p.change(ctx, session, func(offers []Offer) []Offer {
		room := len(offers) + offersAtOnce
		for _, project := range named {
			if len(offers) < room && !slices.ContainsFunc(offers, func(o Offer) bool { return o.Path == project.Path }) {
				offers = append(offers, Offer{project, true})
			}
		}
		return offers
	})
}

func covered(project deck.Project, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Holds(folder, project.Path) || Holds(project.Path, folder) })
}

// names takes text in lower case.
func (p *Projects) names(text string, project deck.Project) bool {
	spellings := []string{project.Path, "../" + project.Name}
	if p.Home != "" && Holds(p.Home, project.Path) {
		spellings = append(spellings, "~"+strings.TrimPrefix(project.Path, p.Home))
	}
	if utf8.RuneCountInString(project.Name) >= shortestName {
		spellings = append(spellings, project.Name)
	}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return standsAlone(text, strings.ToLower(spelling)) })
}

// standsAlone finds "api" in "ask api." and "api/main.go", but not in "rapid", "api-docs", "api.go" or "src/api".
func standsAlone(text, word string) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[from+len(word):], "."))
		if !inName(before) && !strings.ContainsRune(`./\`, before) && !inName(after) {
			return true
		}
	}
}

// inName is false of the scripts that put no space between words.
func inName(r rune) bool {
	return r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Digit) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Offers lists a chat's open offers.
func (p *Projects) Offers(ctx context.Context, session string) ([]deck.Project, error) {
	offers, err := p.Store.Offers(ctx, session)
	open := []deck.Project{}
	for _, offer := range offers {
		if offer.Open {
			open = append(open, offer.Project)
		}
	}
	return open, err
}

// Close settles the offers of some folders for good.
func (p *Projects) Close(ctx context.Context, session string, paths ...string) error {
	return p.change(ctx, session, func(offers []Offer) []Offer {
		for i := range offers {
			offers[i].Open = offers[i].Open && !slices.Contains(paths, offers[i].Path)
		}
		return offers
	})
}

func (p *Projects) change(ctx context.Context, session string, change func([]Offer) []Offer) error {
	p.offering.Lock()
	defer p.offering.Unlock()
	before, err := p.Store.Offers(ctx, session)
	after := change(slices.Clone(before))
	if err != nil || slices.Equal(before, after) {
		return err
	}
	defer p.Changed(deck.OffersTopic, session)
	return p.Store.SetOffers(ctx, session, after)
}
