package deck

import (
	"math"
	"strconv"
	"time"
)

// Degrees is a scale of temperature.
type Degrees string

// The scales.
const (
	Celsius    Degrees = "C"
	Fahrenheit Degrees = "F"
)

// Values lists every scale.
func (Degrees) Values() []Degrees { return []Degrees{Celsius, Fahrenheit} }

// Of writes a temperature as whole degrees of the scale, without its letter.
func (d Degrees) Of(celsius float64) string {
	if d == Fahrenheit {
		celsius = celsius*9/5 + 32
	}
	return strconv.Itoa(int(math.Round(celsius)))
}

// WeatherPlace is where the weather is wanted for.
type WeatherPlace struct {
	Latitude  float64 `json:"latitude" doc:"Rounded to two decimals, as is longitude."`
	Longitude float64 `json:"longitude"`
	Contact   string  `json:"contact" doc:"Your email address or website, which MET Norway's terms ask for in every request."`
	Name      string  `json:"name,omitempty" doc:"What readers call the place. It is not sent."`
	Degrees   Degrees `json:"degrees,omitempty" doc:"For screens; C by default."`
}

// WeatherHour is the forecast for one moment.
type WeatherHour struct {
	At      time.Time `json:"at"`
	Celsius float64   `json:"celsius"`
	Sky
}

// WeatherDay sums up a day in deckd's time zone, or what was left of it when it was forecast.
type WeatherDay struct {
	Date   string  `json:"date" doc:"YYYY-MM-DD."`
	Low    float64 `json:"low_celsius"`
	High   float64 `json:"high_celsius"`
	RainMM float64 `json:"precipitation_mm"`
	Sky
}

// Sky is the weather in a word.
type Sky struct {
	Symbol string `json:"symbol,omitempty" doc:"MET Norway's symbol code, such as partlycloudy_day."`
	Words  string `json:"words,omitempty"`
}

// Forecast is the weather to come. Whoever shows it must show its credit.
type Forecast struct {
	Hours   []WeatherHour `json:"hours" doc:"Up to eight, three hours apart."`
	Days    []WeatherDay  `json:"days" doc:"Up to seven."`
	Credit  string        `json:"credit"`
	Licence string        `json:"licence" doc:"Its URL."`
}

// Weather is the place and what is known of its weather.
type Weather struct {
	Place     *WeatherPlace `json:"place,omitempty" doc:"Absent until it is set."`
	Forecast  *Forecast     `json:"forecast,omitempty" doc:"Absent until it is fetched, and once it has gone unconfirmed for a day."`
	CheckedAt time.Time     `json:"checked_at,omitzero" doc:"When the service last sent or confirmed it."`
	NextAt    time.Time     `json:"next_at,omitzero" doc:"Nothing is fetched before this."`
	Error     string        `json:"error,omitempty" doc:"Why the last fetch failed, or why there is none."`
	Warning   string        `json:"warning,omitempty"`
}
