package weather

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strings"

	"deckd/actors/deck"
)

const maxContact = 200

// Set stores a place, to about a kilometre, and fetches nothing.
func (w *Weather) Set(ctx context.Context, place deck.WeatherPlace) (deck.Weather, error) {
	place.Contact, place.Name, place.Degrees = strings.TrimSpace(place.Contact), deck.Line(place.Name, deck.NameLimit), cmp.Or(place.Degrees, deck.Celsius)
	switch {
	case !(math.Abs(place.Latitude) <= 90):
		return deck.Weather{}, deck.Errorf(deck.Invalid, "latitude is -90 to 90, and comes before longitude")
	case !(math.Abs(place.Longitude) <= 180):
		return deck.Weather{}, deck.Errorf(deck.Invalid, "longitude is -180 to 180")
	case !reachable(place.Contact):
		return deck.Weather{}, deck.Errorf(deck.Invalid, "contact must be your email address or website (https://…), in ASCII; MET Norway's terms ask for one in every request")
	case !slices.Contains(place.Degrees.Values(), place.Degrees):
		return deck.Weather{}, deck.Errorf(deck.Invalid, "degrees must be C or F")
	}
	place.Latitude, place.Longitude = coarse(place.Latitude), coarse(place.Longitude)
	return w.move(ctx, &place)
}

// Clear forgets the place and its forecast.
func (w *Weather) Clear(ctx context.Context) (deck.Weather, error) { return w.move(ctx, nil) }

func (w *Weather) move(ctx context.Context, to *deck.WeatherPlace) (deck.Weather, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.load(ctx); err != nil {
		return deck.Weather{}, err
	}
	next := *w.record
	switch from := next.Place; {
	case from == nil || to == nil || from.Latitude != to.Latitude || from.Longitude != to.Longitude:
		if next = (Record{}); w.record.Throttled { // It is we who are throttled, wherever we ask about.
			next.Throttled, next.Failures, next.NextAt, next.Error = true, w.record.Failures, w.record.NextAt, w.record.Error
		}
	case next.Failures > 0 && !next.Throttled: // Whoever sets it again may have mended the cause.
		next.Failures, next.Error, next.NextAt = 0, "", w.Now().UTC()
	}
	next.Place = to
	if err := w.Store.SetWeather(ctx, next); err != nil {
		return deck.Weather{}, err
	}
	w.record = &next
	return w.view(), nil
}

// coarse goes through an integer so that no place is at minus zero.
func coarse(degrees float64) float64 { return float64(int(math.Round(degrees*100))) / 100 }

func reachable(contact string) bool {
	if len(contact) > maxContact || strings.ContainsFunc(contact, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return false
	}
	if user, host, isMail := strings.Cut(contact, "@"); isMail && !strings.Contains(contact, "/") {
		return user != "" && strings.Contains(strings.Trim(host, "."), ".")
	}
	site, err := url.Parse(contact)
	return err == nil && (site.Scheme == "https" || site.Scheme == "http") && site.User == nil && strings.Contains(site.Hostname(), ".")
}
