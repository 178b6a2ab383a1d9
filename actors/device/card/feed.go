// Package card turns the board into what an e-ink reader pulls: a feed of cards, and a 1-bit picture of it.
package card

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/scene"
)

const (
	maxCards, maxLimits = 24, 6
	maxName, maxText    = 80, 200
)

// How long a reader sleeps.
const (
	Soon   = time.Minute // after a test, or when its first forecast is on the way
	Active = 15 * time.Minute
	Quiet  = time.Hour
)

// Content picks what a reader shows. It takes no clock, and leaves out what changes at every tool call.
func Content(shown *scene.Scene, usage device.Usage, weather deck.Weather) deck.FeedContent {
	c := deck.FeedContent{
		Sample: shown.Sample, NeedYou: shown.Count(scene.Needy), Working: shown.Count(scene.Busy), Sessions: len(shown.Tiles),
		Cards: []deck.Card{}, Limits: []deck.FeedLimit{}, Today: deck.FeedCost{Partial: len(usage.Today.Total.Unpriced) > 0},
	}
	tiles := shown.Foremost(maxCards)
	slices.SortStableFunc(tiles, func(a, b *scene.Tile) int {
		if a.Mood == scene.Needy && b.Mood == scene.Needy {
			return a.Since.Compare(b.Since)
		}
		return cmp.Compare(b.Mood, a.Mood)
	})
	for _, tile := range tiles {
		c.Cards = append(c.Cards, cardOf(tile))
	}
	if usd := usage.Today.Total.CostUSD; usd != nil {
		c.Today.USD = new(math.Round(*usd*100) / 100)
	}
	for _, limit := range usage.Limits {
		c.Limits = append(c.Limits, deck.FeedLimit{
			Agent: limit.Agent, Pool: limit.Pool, Window: limit.Window, Percent: int(limit.UsedPercent), ResetsAt: limit.ResetsAt.Round(time.Minute).UTC(),
		})
	}
	slices.SortStableFunc(c.Limits, func(a, b deck.FeedLimit) int { return cmp.Compare(b.Percent, a.Percent) })
	c.Limits = c.Limits[:min(len(c.Limits), maxLimits)]
	if weather.Forecast != nil {
		c.Weather = &deck.FeedWeather{Place: weather.Place.Name, Degrees: weather.Place.Degrees, Forecast: *weather.Forecast}
	}
	return c
}

func cardOf(tile *scene.Tile) deck.Card {
	card := deck.Card{
		Session: tile.ID, Name: deck.Line(tile.Name, maxName), Agent: tile.Agent, Project: deck.Line(tile.Project, maxName),
		State: tile.State, Word: tile.Mood.Word(), Since: tile.Since.Truncate(time.Second).UTC(),
	}
	switch {
	case tile.Ask != nil:
		card.Request, card.Danger, card.Text = tile.Ask.ID, tile.Ask.Danger, deck.Line(tile.Ask.Title+": "+tile.Ask.Text, maxText)
	case tile.Mood >= scene.Failed:
		card.Text = deck.Line(tile.Reason, maxText)
	}
	return card
}

// Feed signs content, and says when to pull next.
func Feed(content deck.FeedContent, now time.Time, forecastComing bool) (deck.Feed, error) {
	encoded, err := json.Marshal(content)
	sleep := Quiet
	switch {
	case content.Sample || forecastComing && content.Weather == nil:
		sleep = Soon
	case content.NeedYou+content.Working > 0:
		sleep = Active
	}
	_, offset := now.Zone()
	return deck.Feed{Signature: Sign(encoded), Time: now.Truncate(time.Second).UTC(), UTCOffset: offset, NextPull: int(sleep.Seconds()), FeedContent: content}, err
}

// Sign names bytes in 16 characters, which a reader can keep through its sleep.
func Sign(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}
