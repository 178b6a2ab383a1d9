package config

import (
	"errors"
	"net/netip"
	"net/url"
)

const metNorway = "https://api.met.no/weatherapi/locationforecast/2.0/compact"

func setWeatherURL(c *Config, value string) error {
	parsed, err := url.Parse(value)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return errors.New("must be a URL without a user or a query, such as " + metNorway)
	}
	address, _ := netip.ParseAddr(parsed.Hostname())
	if local := address.IsLoopback() || parsed.Hostname() == "localhost"; parsed.Scheme != "https" && (parsed.Scheme != "http" || !local) {
		return errors.New("would send your place unencrypted; use https://, or http:// on this machine")
	}
	c.WeatherURL = value
	return nil
}
