// Package weather is the command that sets and shows the weather of e-ink readers.
package weather

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	place               ops.NewPlace
	latitude, longitude string
	json                bool
}

// New makes `weather`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env, place: ops.NewPlace{Degrees: deck.Celsius}}
	showing := func(cmd *cobra.Command, _ []string) error { return o.show(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "weather",
		Short: "Set, show or clear the weather that e-ink readers show",
		Example: `  deckctl weather set --lat 59.91 --lon 10.75 --contact YOUR_EMAIL --name Oslo
  deckctl weather show`,
		Args: cli.NoSuchCommand,
		RunE: showing,
	}
	set := &cobra.Command{
		Use:   "set --lat DEGREES --lon DEGREES --contact EMAIL_OR_URL",
		Short: "Set the place",
		Long: `Set the place. Its coordinates are rounded to two decimals, about a kilometre.

When a reader pulls or you run show, MET Norway gets those coordinates, this machine's address and your contact, which its terms ask for.`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.set(cmd.Context()) },
	}
	set.Flags().StringVar(&o.latitude, "lat", "", "latitude in `DEGREES`; south is negative")
	set.Flags().StringVar(&o.longitude, "lon", "", "longitude in `DEGREES`; west is negative")
	set.Flags().StringVar(&o.place.Contact, "contact", "", "your email address or website, for MET Norway")
	set.Flags().StringVar(&o.place.Name, "name", "", "what readers call the place")
	cli.ChoiceFlag(set, &o.place.Degrees, "degrees", deck.Celsius.Values(), "the scale that screens use")
	show := &cobra.Command{Use: "show", Short: "Show the forecast, and fetch it if it has expired", Args: cli.Args(), RunE: showing}
	forget := &cobra.Command{
		Use: "clear", Short: "Forget the place, the contact and the forecast", Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.clear(cmd.Context()) },
	}
	for _, each := range []*cobra.Command{cmd, set, show, forget} {
		cli.JSONFlag(each, &o.json)
	}
	cmd.AddCommand(set, show, forget)
	return cmd
}

func coordinate(flag, text string) (*float64, error) {
	// Maps write a true minus sign, and many countries a decimal comma.
	value, err := strconv.ParseFloat(strings.NewReplacer("−", "-", ",", ".").Replace(strings.Trim(text, " ,°")), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, cli.Usagef("--%s takes decimal degrees, such as -33.87, not %q", flag, text)
	}
	return &value, nil
}

func (o *options) set(ctx context.Context) (err error) {
	if o.place.Latitude, err = coordinate("lat", o.latitude); err != nil {
		return err
	}
	if o.place.Longitude, err = coordinate("lon", o.longitude); err != nil {
		return err
	}
	weather, err := cli.Call(ctx, o.Env, ops.SetWeather, o.place)
	if err != nil {
		return cli.BadValue(err)
	}
	if o.json {
		return o.Out.JSON(weather)
	}
	o.Out.Printf("The place is %s. `deckctl weather show` fetches its forecast.\n", describe(weather.Place))
	return nil
}

func (o *options) clear(ctx context.Context) error {
	weather, err := cli.Call(ctx, o.Env, ops.ClearWeather, ops.None{})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(weather)
	}
	o.Out.Printf("No place is set, and no weather is fetched.\n")
	return nil
}

func describe(place *deck.WeatherPlace) string {
	return cli.JoinSet(" at ", screen.Line(place.Name), fmt.Sprintf("%.2f, %.2f", place.Latitude, place.Longitude))
}

func (o *options) show(ctx context.Context) error {
	weather, err := cli.Call(ctx, o.Env, ops.GetWeather, ops.WeatherQuery{Fetch: true})
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(weather)
	case weather.Place == nil:
		o.Out.Printf("No place is set; see `deckctl weather set --help`.\n")
		return nil
	}
	o.Out.Printf("%s\n", describe(weather.Place))
	if weather.Warning != "" {
		o.Note("%s.", screen.Line(weather.Warning))
	}
	failure := screen.Line(weather.Error)
	if wait := weather.NextAt.Sub(o.Now()); wait > 0 && failure != "" {
		failure += "; deckd waits " + screen.Span(wait) + " before it asks again"
	}
	if weather.Forecast == nil {
		return fmt.Errorf("there is no forecast: %s", cmp.Or(failure, "it is yet to be fetched"))
	}
	o.forecast(weather.Forecast, weather.Place.Degrees)
	if failure != "" {
		o.Note("This was last confirmed %s: %s.", o.Ago(weather.CheckedAt), failure)
	}
	return nil
}

func (o *options) forecast(forecast *deck.Forecast, degrees deck.Degrees) {
	var rows [][]screen.Styled
	scale := " °" + string(degrees)
	for _, hour := range forecast.Hours[:min(len(forecast.Hours), 3)] {
		rows = append(rows, []screen.Styled{{Text: hour.At.Local().Format("Mon 15:04")}, {Text: degrees.Of(hour.Celsius) + scale}, {}, {Text: hour.Words}})
	}
	for _, day := range forecast.Days {
		date, _ := time.Parse(time.DateOnly, day.Date) // deckd wrote it.
		rows = append(rows, []screen.Styled{
			{Text: date.Format("Mon Jan 2")}, {Text: degrees.Of(day.Low) + " to " + degrees.Of(day.High) + scale}, {Text: fmt.Sprintf("%.1f mm", day.RainMM)}, {Text: day.Words},
		})
	}
	o.Out.Table([]screen.Column{{Header: "WHEN"}, {Header: "TEMPERATURE"}, {Header: "RAIN"}, {Header: "SKY", Min: 10}}, rows)
	o.Out.Printf("%s (%s)\n", forecast.Credit, forecast.Licence)
}
