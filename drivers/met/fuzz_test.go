package met

import (
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
)

func FuzzAForecastIsShortAndInOrder(f *testing.F) {
	const data = `"data":{"instant":{"details":{"air_temperature":-1.5}},"next_6_hours":{"summary":{"symbol_code":"lightrain_day"},"details":{"precipitation_amount":0.4}}}`
	f.Add(`{"properties":{"timeseries":[{"time":"2027-01-04T18:00:00Z",` + data + `},{"time":"2027-01-05T00:00:00Z",` + data + `}]}}`)
	f.Fuzz(func(t *testing.T, body string) {
		forecast, err := decode(strings.NewReader(body), time.UTC)
		if err != nil {
			return
		}
		ordered := slices.IsSortedFunc(forecast.Hours, func(a, b deck.WeatherHour) int { return a.At.Compare(b.At) })
		if !ordered || len(forecast.Hours) > maxHours || len(forecast.Days) > maxDays || slices.ContainsFunc(forecast.Days, func(d deck.WeatherDay) bool { return d.Low > d.High }) {
			t.Errorf("it is %+v", forecast)
		}
	})
}
