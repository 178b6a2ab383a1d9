package config

import (
	"errors"
	"net/url"

	"deckd/actors/deck"
)

const metNorway = "https://api.met.no/weatherapi/locationforecast/2.0/compact"

func setWeatherURL(c *Config, value string) error {
	parsed, err := url.Parse(value)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return errors.New("must be a URL without a user or a query, such as " + metNorway)
	}
	if parsed.Scheme != "https" && (parsed.Scheme != "http" || !deck.IsLoopback(parsed.Hostname())) {
		return errors.New("would send your place unencrypted; use https://, or http:// on this machine")
	}
	c.WeatherURL = value
	return nil
}
