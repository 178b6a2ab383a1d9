package devices_test

import (
	"context"
	"log/slog"
	"math"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/weather"
	"deckd/bench/devices/readersim"
	"deckd/drivers/met"
)

type readersStore struct{ weather.Record }

func (s *readersStore) Weather(context.Context) (weather.Record, error) { return s.Record, nil }

func (s *readersStore) SetWeather(_ context.Context, record weather.Record) error {
	s.Record = record
	return nil
}

func TestWeatherKeepsToTheTerms(t *testing.T) {
	t.Parallel()
	start := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	service, store := &readersim.Met{Start: start}, &readersStore{}
	server := httptest.NewServer(service)
	defer server.Close()
	var passed atomic.Int64
	w := weather.New(weather.Options{
		Source: met.Service{URL: server.URL, Zone: time.UTC}, Store: store, Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return start.Add(time.Duration(passed.Load())) },
	})
	go func() { _ = w.Serve(t.Context()) }()
	after := func(wait time.Duration, fetches int) deck.Weather {
		t.Helper()
		passed.Add(int64(wait))
		before := len(service.Requests())
		got, err := w.Fresh(t.Context())
		if made := len(service.Requests()) - before; err != nil || made != fetches {
			t.Fatalf("%d fetches, want %d: %v, %+v", made, fetches, err, got)
		}
		return got
	}
	set := func(latitude float64) {
		t.Helper()
		if _, err := w.Set(t.Context(), deck.WeatherPlace{Latitude: latitude, Longitude: -0.001, Contact: "desk@example.org"}); err != nil {
			t.Fatal(err)
		}
	}
	for _, bad := range []deck.WeatherPlace{
		{}, {Contact: "me"}, {Contact: "a@b.c\r\nX: y"}, {Contact: "https://me:secret@example.org"},
		{Contact: "a@b.c", Latitude: 90.1}, {Contact: "a@b.c", Longitude: math.NaN()}, {Contact: "a@b.c", Degrees: "K"},
	} {
		if _, err := w.Set(t.Context(), bad); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	after(0, 0)
	set(51.47789)
	if store.Place.Latitude != 51.48 || math.Signbit(store.Place.Longitude) {
		t.Errorf("stored %+v", store.Place)
	}
	days := after(0, 1).Forecast.Days
	hourly := deck.WeatherDay{Date: "2026-06-02", Low: -4, High: 7.5, RainMM: 2.4, Sky: deck.Sky{Symbol: "lightssnowshowersandthunder_night", Words: "light snow showers, thunder"}}
	if len(days) != 7 || days[1] != hourly || days[2].RainMM != 2.4 || days[2].Words != "heavy rain" {
		t.Errorf("days: %+v", days)
	}
	set(51.481)
	after(39*time.Minute, 0)
	if got := after(4*time.Minute, 1); got.Forecast == nil || got.Error != "" || service.Requests()[1].Header.Get("If-Modified-Since") != readersim.LastModified {
		t.Errorf("after a 304: %+v", got)
	}

	service.Force(203, "")
	if got := after(time.Hour, 1); got.Forecast == nil || !strings.Contains(got.Warning, "203") {
		t.Errorf("after a 203: %+v", got)
	}
	for _, body := range []string{"<html>", "{}", strings.Repeat(" ", 3<<20) + `{"properties":{"timeseries":[{"time":"2026-06-01T00:00:00Z","data":{"instant":{"details":{"air_temperature":1}}}}]}}`} {
		service.Force(200, body)
		if got := after(time.Hour, 1); got.Forecast == nil || got.Error == "" {
			t.Errorf("after %.10q: %+v", body, got)
		}
		after(4*time.Minute, 0)
	}
	service.Force(429, "")
	if got := after(24*time.Hour, 1); got.Forecast != nil || !strings.Contains(got.Error, "429") {
		t.Errorf("a day later, throttled: %+v", got)
	}
	service.Force(0, "")
	set(10)
	after(time.Hour, 0)
	if got := after(6*time.Hour, 1); got.Forecast == nil || got.Error+got.Warning != "" {
		t.Errorf("at the new place: %+v", got)
	}
}
