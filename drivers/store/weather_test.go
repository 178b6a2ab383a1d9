package store_test

import (
	"reflect"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/device/weather"
)

func TestTheWeatherIsKeptAndForgotten(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		place := &deck.WeatherPlace{Latitude: 69.65, Longitude: -18.96, Name: "Tromsø"}
		for _, want := range []weather.Record{{}, {Weather: deck.Weather{Place: place}, Failures: 2}, {}} {
			must(0, s.SetWeather(t.Context(), want))
			if got := must(s.Weather(t.Context())); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	})
}
