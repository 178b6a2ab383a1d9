package store

import (
	"context"

	"deckd/actors/device/weather"
)

// Weather reads the place and its forecast.
func (s *Store) Weather(ctx context.Context) (weather.Record, error) {
	return machineDocument[weather.Record](ctx, s, "weather")
}

// SetWeather replaces them.
func (s *Store) SetWeather(ctx context.Context, record weather.Record) error {
	return s.setMachineDocument(ctx, "weather", record)
}
