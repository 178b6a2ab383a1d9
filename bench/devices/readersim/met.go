package readersim

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// LastModified is that of every forecast.
const LastModified = "Mon, 01 Jun 2026 09:41:07 GMT"

// Met answers as MET Norway's Locationforecast is documented to. Its clock is a year slow.
type Met struct {
	Start time.Time     // of the forecast
	Gate  chan struct{} // if set, replies wait until it closes

	mu       sync.Mutex
	status   int
	body     string
	requests []*http.Request
}

// Force makes it answer with a status, and a body if one is given. With 0 it behaves again.
func (m *Met) Force(status int, body string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status, m.body = status, body
}

// Requests lists those that it has had.
func (m *Met) Requests() []*http.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func (m *Met) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	m.requests = append(m.requests, r)
	status, body := m.status, m.body
	m.mu.Unlock()
	if m.Gate != nil {
		select {
		case <-m.Gate:
		case <-r.Context().Done():
		}
	}
	now := time.Now().UTC().AddDate(-1, 0, 0)
	w.Header().Set("Date", now.Format(http.TimeFormat))
	w.Header().Set("Expires", now.Add(40*time.Minute).Format(http.TimeFormat))
	w.Header().Set("Last-Modified", LastModified)
	switch {
	case status != 0:
	case !strings.ContainsAny(r.UserAgent(), "@:") || r.Header.Get("Accept-Encoding") != "gzip":
		status = http.StatusForbidden
	case r.Header.Get("If-Modified-Since") == LastModified:
		w.WriteHeader(http.StatusNotModified)
		return
	default:
		status = http.StatusOK
	}
	if body == "" {
		body = m.forecast()
	}
	w.Header().Set("Content-Encoding", "gzip")
	w.WriteHeader(status)
	packed := gzip.NewWriter(w)
	defer packed.Close()
	_, _ = io.WriteString(packed, body)
}

// forecast has two days by the hour, then six-hour steps, and a last one without a period.
// It is -4 degrees at the start of each day and half a degree more each hour, and rains 0.1 mm an hour.
func (m *Met) forecast() string {
	symbols := []string{"partlycloudy_day", "lightssnowshowersandthunder_night", "heavyrain", "clearsky_day"}
	var steps []string
	for hour := 0; hour <= 216; hour++ {
		periods := ""
		period := func(hours int) {
			periods += fmt.Sprintf(`,"next_%d_hours":{"summary":{"symbol_code":%q},"details":{"precipitation_amount":%.1f}}`, hours, symbols[hour/24%4], float64(hours)/10)
		}
		if hour < 48 {
			period(1)
		} else if hour%6 != 0 {
			continue
		}
		if hour < 216 {
			period(6)
		}
		steps = append(steps, fmt.Sprintf(`{"time":%q,"data":{"instant":{"details":{"air_temperature":%.1f,"wind_speed":3.1}}%s}}`,
			m.Start.Add(time.Duration(hour)*time.Hour).UTC().Format(time.RFC3339), float64(hour%24)/2-4, periods))
	}
	return `{"type":"Feature","properties":{"meta":{"units":{"air_temperature":"celsius"}},"timeseries":[` + strings.Join(steps, ",") + `]}}`
}
