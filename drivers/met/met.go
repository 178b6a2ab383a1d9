// Package met fetches MET Norway's Locationforecast 2.0, within its terms of service.
package met

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/weather"
	"deckd/config/build"
)

const (
	maxBody      = 2 << 20 // unpacked; a real one is under 100 KB
	maxRedirects = 5
	usualLife    = 30 * time.Minute
)

// Service is the compact forecast at a URL.
type Service struct {
	URL  string
	Zone *time.Location // in which a day begins
}

// Fetch implements weather.Source.
func (s Service) Fetch(ctx context.Context, place deck.WeatherPlace, lastModified string) (reply weather.Reply, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s?lat=%.2f&lon=%.2f", s.URL, place.Latitude, place.Longitude), nil)
	if err != nil {
		return reply, err
	}
	request.Header.Set("User-Agent", "deckd/"+build.Version+" "+place.Contact)
	if lastModified != "" {
		request.Header.Set("If-Modified-Since", lastModified)
	}
	// The transport asks for gzip and unpacks it.
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}, CheckRedirect: staySecure}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // Its text has the coordinates, which the log must not.
		return reply, fmt.Errorf("reach %s: %w", request.URL.Host, failure.Err)
	} else if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	reply.LastModified, reply.Life = response.Header.Get("Last-Modified"), cmp.Or(until(response, "Expires"), usualLife)
	switch status := response.StatusCode; {
	case status == http.StatusNotModified && lastModified != "":
		return reply, nil
	case status == http.StatusTooManyRequests:
		seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32) // Zero if it is a date.
		return reply, &weather.Throttled{RetryAfter: max(time.Duration(seconds)*time.Second, until(response, "Retry-After"))}
	case status == http.StatusForbidden:
		return reply, errors.New("the weather service refused the request (403); check that the contact is a real one")
	case status == http.StatusNonAuthoritativeInfo:
		reply.Warning = "MET Norway will soon end this version of its forecast (203); update deckd"
	case status != http.StatusOK:
		return reply, fmt.Errorf("the weather service answered %d %s", status, http.StatusText(status))
	}
	reply.Forecast, err = decode(http.MaxBytesReader(nil, response.Body, maxBody), s.Zone)
	return reply, err
}

func staySecure(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects || via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("it redirects too often, or away from HTTPS")
	}
	return nil
}

// until measures to a header's time by the server's own clock, since ours may be wrong. It is zero without that header.
func until(response *http.Response, header string) time.Duration {
	then, err := http.ParseTime(response.Header.Get(header))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return then.Sub(now)
}
