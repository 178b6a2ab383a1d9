package met

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	maxHours, maxDays = 8, 7
	hoursApart        = 3 * time.Hour
	// CC BY asks for the source, the licence and a word on changes.
	source  = "Weather: MET Norway, CC BY 4.0, summarised"
	licence = "https://creativecommons.org/licenses/by/4.0/"
)

type step struct {
	Time time.Time
	Data struct {
		Instant struct {
			Details struct {
				Celsius *float64 `json:"air_temperature"`
			}
		}
		Hour    *period `json:"next_1_hours"`
		Quarter *period `json:"next_6_hours"`
		Half    *period `json:"next_12_hours"`
	}
}

type period struct {
	Summary struct {
		Symbol string `json:"symbol_code"`
	}
	Details struct {
		MM float64 `json:"precipitation_amount"`
	}
}

func decode(body io.Reader, zone *time.Location) (*deck.Forecast, error) {
	var document struct{ Properties struct{ Timeseries []step } }
	if err := json.NewDecoder(body).Decode(&document); err != nil {
		return nil, fmt.Errorf("read the forecast: %w", err)
	}
	f := &deck.Forecast{Credit: source, Licence: licence}
	var nextHour, rainCounted time.Time
	for _, s := range document.Properties.Timeseries {
		data, local := s.Data, s.Time.In(zone)
		if data.Instant.Details.Celsius == nil || s.Time.IsZero() {
			continue
		}
		celsius := *data.Instant.Details.Celsius
		if len(f.Hours) < maxHours && !s.Time.Before(nextHour) {
			f.Hours, nextHour = append(f.Hours, deck.WeatherHour{At: s.Time, Celsius: celsius, Sky: sky(data.Hour, data.Quarter, data.Half)}), s.Time.Add(hoursApart)
		}
		if date := local.Format(time.DateOnly); len(f.Days) == 0 || f.Days[len(f.Days)-1].Date != date {
			if len(f.Days) == maxDays {
				break
			}
			f.Days = append(f.Days, deck.WeatherDay{Date: date, Low: celsius, High: celsius})
		}
		day := &f.Days[len(f.Days)-1]
		day.Low, day.High = min(day.Low, celsius), max(day.High, celsius)
		// A day's sky is that of the six hours around noon.
		if outlook := sky(data.Quarter, data.Half, data.Hour); outlook.Symbol != "" && (day.Symbol == "" || local.Hour() <= 11) {
			day.Sky = outlook
		}
		// Steps widen from one hour to six, and the periods overlap.
		if shortest := cmp.Or(data.Hour, data.Quarter); shortest != nil && !s.Time.Before(rainCounted) {
			day.RainMM = math.Round((day.RainMM+shortest.Details.MM)*10) / 10
			if data.Hour == nil {
				rainCounted = s.Time.Add(6 * time.Hour)
			}
		}
	}
	if len(f.Hours) == 0 {
		return nil, errors.New("the forecast has no temperatures")
	}
	return f, nil
}

func sky(periods ...*period) deck.Sky {
	first := cmp.Or(periods...)
	if first == nil {
		return deck.Sky{}
	}
	symbol := deck.Line(first.Summary.Symbol, deck.NameLimit)
	name, _, _ := strings.Cut(symbol, "_")
	// Two of MET's codes are spelt with "lightss".
	words := strings.NewReplacer("clearsky", "clear", "partly", "partly ", "lightss", "light s", "light", "light ", "heavy", "heavy ", "showers", " showers", "andthunder", ", thunder")
	return deck.Sky{Symbol: symbol, Words: words.Replace(name)}
}
