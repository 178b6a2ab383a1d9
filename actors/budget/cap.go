package budget

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

const (
	defaultWarnPercent = 80
	lowestCap          = 0.0001
	highestCap         = 1_000_000
	eachSessionID      = "each-session"
)

// complete fills in a cap's defaults, or says what is wrong with it.
func complete(c deck.Cap) (deck.Cap, error) {
	period := map[deck.BudgetKind]deck.Period{
		deck.SessionBudget: deck.AllTime, deck.EachSessionBudget: deck.AllTime, deck.DayBudget: deck.Daily,
		deck.ProjectBudget: cmp.Or(c.Period, deck.Monthly),
	}[c.Kind]
	c.Period, c.WarnPercent = cmp.Or(c.Period, period), cmp.Or(c.WarnPercent, defaultWarnPercent)
	targeted := c.Kind == deck.SessionBudget || c.Kind == deck.ProjectBudget
	var fault string
	switch {
	case period == "":
		fault = "kind must be session, each_session, project or day"
	case !slices.Contains(period.Values(), c.Period):
		fault = "period must be day, week, month or total"
	case c.Period != period:
		fault = "only a project's budget has a choice of period"
	case !(c.CapUSD >= lowestCap && c.CapUSD <= highestCap):
		fault = "the cap must be from $0.0001 to $1,000,000"
	case c.WarnPercent < 1 || c.WarnPercent > 100:
		fault = "the warning must be at 1 to 100 percent"
	case targeted && c.Target == "":
		fault = "the budget needs its " + string(c.Kind) + " as target"
	case !targeted && c.Target != "":
		fault = "a budget of kind " + string(c.Kind) + " takes no target"
	case c.Kind == deck.ProjectBudget && (!filepath.IsAbs(c.Target) || len(c.Target) > deck.PathLimit):
		fault = "a project is named by its whole path, as `deckctl usage --by project` gives it"
	case c.Kind == deck.ProjectBudget:
		c.Target = filepath.Clean(c.Target)
	}
	if fault != "" {
		return c, deck.Errorf(deck.Invalid, "%s", fault)
	}
	return c, nil
}

func idOf(c deck.Cap) string {
	if c.Target == "" {
		return strings.ReplaceAll(string(c.Kind), "_", "-")
	}
	return string(c.Kind) + "-" + deck.Digest(c.Target, string(c.Period))[:8]
}

// shared reports whether several sessions spend from one sum.
func (r *Record) shared() bool { return r.Kind == deck.ProjectBudget || r.Kind == deck.DayBudget }

// selection chooses the responses that count now.
func (r *Record) selection(now time.Time) (s deck.Selection) {
	if r.Kind == deck.SessionBudget {
		s.Session = r.Target
	} else {
		s.Project = r.Target
	}
	year, month, day := now.Date()
	midnight := func(month time.Month, day int) time.Time {
		return ledger.StartOfDay(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), now.Location())
	}
	switch r.Period {
	case deck.Daily:
		s.From, s.To = midnight(month, day), midnight(month, day+1)
	case deck.Weekly:
		monday := day - (int(now.Weekday())+6)%7
		s.From, s.To = midnight(month, monday), midnight(month, monday+7)
	case deck.Monthly:
		s.From, s.To = midnight(month, 1), midnight(month+1, 1)
	case deck.AllTime:
	}
	return s
}

func (r *Record) state(spent deck.Money) deck.BudgetState {
	switch limit := deck.Dollars(r.CapUSD); {
	case spent >= limit:
		return deck.BudgetExceeded
	case spent*100 >= limit*deck.Money(r.WarnPercent):
		return deck.BudgetWarning
	}
	return deck.WithinBudget
}

func (r *Record) name() string {
	const shortID, shortName = 12, 40
	switch r.Kind {
	case deck.SessionBudget:
		return "budget of session " + r.Target[:min(len(r.Target), shortID)]
	case deck.EachSessionBudget:
		return "budget for each session"
	case deck.DayBudget:
		return "daily budget"
	case deck.ProjectBudget:
	}
	often := map[deck.Period]string{deck.Daily: "daily", deck.Weekly: "weekly", deck.Monthly: "monthly", deck.AllTime: "total"}[r.Period]
	return often + " budget of " + deck.Line(filepath.Base(r.Target), shortName)
}

// alert words how spending stands with the budget. It is short, since it travels in one patch of the stream.
func (r *Record) alert(spent spending, window deck.Selection) deck.BudgetAlert {
	alert := deck.BudgetAlert{ID: r.ID, State: r.state(spent.cost), Until: window.To, Inbox: true}
	if alert.State == deck.WithinBudget {
		return alert
	}
	alert.Key = deck.Digest(r.ID, fmt.Sprint(r.SetAt.UnixMicro(), window.From.Unix()), string(alert.State))[:12]
	amounts := dollars(spent.cost.USD()) + " of " + dollars(r.CapUSD)
	if len(spent.unpriced) > 0 {
		amounts += ", without the unpriced " + deck.Line(strings.Join(spent.unpriced, ", "), deck.NameLimit/2)
	}
	if alert.State == deck.BudgetWarning {
		alert.Text = fmt.Sprintf("The %s has reached %s. At the cap, deckd stops the agent.", r.name(), amounts)
		return alert
	}
	wait := map[deck.Period]string{deck.Daily: ", or wait for midnight", deck.Weekly: ", or wait for Monday", deck.Monthly: ", or wait for the 1st"}[r.Period]
	alert.Text = fmt.Sprintf("The %s is used up: %s. To go on, raise it with `deckctl budget set` or remove it with `deckctl budget rm %s`%s.",
		r.name(), amounts, r.ID, wait)
	return alert
}

func dollars(usd float64) string {
	decimals := 2
	if usd < 0.01 {
		decimals = 4
	}
	return "$" + strconv.FormatFloat(usd, 'f', decimals, 64)
}
