package ops

import "deckd/actors/deck"

// The headers of a reader's pull. They come with a 304 too.
const (
	NextPullHeader = "Deckd-Next-Pull" // in seconds
	WidthHeader    = "Deckd-Width"
	HeightHeader   = "Deckd-Height"
)

// PictureFormat chooses a picture's encoding.
type PictureFormat struct {
	Format string `json:"-" query:"format" doc:"raw, the default, or png."`
}

// WeatherQuery asks for the weather.
type WeatherQuery struct {
	Fetch bool `json:"-" query:"fetch" doc:"Fetch the forecast if it has expired, and wait for that."`
}

// NewPlace sets the weather's place.
type NewPlace struct {
	Latitude  *float64     `json:"latitude"`
	Longitude *float64     `json:"longitude"`
	Contact   string       `json:"contact" doc:"Your email address or website. MET Norway gets it with every request, as its terms ask."`
	Name      string       `json:"name,omitempty"`
	Degrees   deck.Degrees `json:"degrees,omitempty"`
}

// The operations of e-ink readers, and on their weather.
var (
	PullFeed = declare[None, deck.Feed](Spec{
		Name: "pullFeed", Route: "GET /v1/reader/feed", Scope: deck.ScopeView,
		Doc: "With a reader's token, get its cards; 304 if If-None-Match has their ETag. Deckd-Next-Pull says how many seconds to sleep.",
	})
	PullPicture = declare[PictureFormat, Download](Spec{
		Name: "pullPicture", Route: "GET /v1/reader/picture", Scope: deck.ScopeView,
		Doc: "With a reader's token, get a 1-bit picture of its size, as conditionally. Raw rows are whole bytes, high bit first, and 1 is white.",
	})
	GetWeather = declare[WeatherQuery, deck.Weather](Spec{
		Name: "getWeather", Route: "GET /v1/weather", Scope: deck.ScopeAdmin, Patient: true,
		Doc: "Show the weather's place and its forecast.",
	})
	SetWeather = declare[NewPlace, deck.Weather](Spec{
		Name: "setWeather", Route: "POST /v1/weather", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Set the place whose weather readers show. Its coordinates are rounded to two decimals, and nothing is fetched yet.",
	})
	ClearWeather = declare[None, deck.Weather](Spec{
		Name: "clearWeather", Route: "DELETE /v1/weather", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Forget the place, the contact and the forecast.",
	})
)
