package tasks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// NewScheduler makes `scheduler`.
func NewScheduler(env *cli.Env) *cobra.Command {
	// with finishes a command that makes a change, if it has one, and shows how the scheduler then stands.
	with := func(change *deck.ScheduleChange, cmd *cobra.Command) *cobra.Command {
		var asJSON bool
		cli.JSONFlag(cmd, &asJSON)
		cmd.Args = cli.Args()
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			ctx, err := onMachine(cmd)
			if err != nil {
				return err
			}
			var status deck.SchedulerStatus
			switch {
			case change == nil:
				status, err = cli.Call(ctx, env, ops.GetScheduler, ops.None{})
			case *change == deck.ScheduleChange{}:
				err = cli.Usagef("name a setting to change")
			default:
				status, err = cli.Call(ctx, env, ops.SetScheduler, *change)
			}
			switch {
			case err != nil:
				return cli.BadValue(err)
			case asJSON:
				return env.Out.JSON(status)
			}
			printScheduler(ctx, env, status)
			return nil
		}
		return cmd
	}
	cmd := with(nil, &cobra.Command{
		Use:   "scheduler",
		Short: "Show or set when tasks start by themselves",
		Example: `  deckctl scheduler set --hours 22-6 --concurrency 2 --daily-cost 20
  deckctl scheduler on`,
	})
	var change deck.ScheduleChange
	cmd.Args = cli.NoSuchCommand
	cmd.AddCommand(
		with(nil, &cobra.Command{Use: "status", Short: "Show its settings, and why it starts no task"}),
		with(&deck.ScheduleChange{Enabled: new(true)}, &cobra.Command{Use: "on", Short: "Start ready tasks"}),
		with(&deck.ScheduleChange{Enabled: new(false)}, &cobra.Command{Use: "off", Short: "Start no more tasks; those at work go on"}),
		with(&change, newSet(&change)))
	return withMachine(cmd, env, "that of the machine `NAME`")
}

func newSet(change *deck.ScheduleChange) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set",
		Short: "Change its settings",
		Long:  "Change the scheduler's settings. Write a time as 15, 15m or 2h.",
		Example: `  deckctl scheduler set --hours 22:30-06:00 --daily-spawns 10
  deckctl scheduler set --stall 30m --auto-review off`,
	}
	setting(cmd, &change.Concurrency, parseCount, "concurrency", "`N` tasks at work at once")
	setting(cmd, &change.DailySpawns, parseCount, "daily-spawns", "start `N` tasks a day; 0 for no limit")
	setting(cmd, &change.DailyCostUSD, parseDollars, "daily-cost", "stop starting at these `DOLLARS` a day; 0: never")
	setting(cmd, &change.VerifyConcurrency, parseCount, "verify-concurrency", "`N` verify commands at once")
	setting(cmd, &change.Hours, func(text string) (string, error) { return text, nil }, "hours", "start tasks only in these `HOURS`: 22-6, or always")
	setting(cmd, &change.StallMinutes, parseMinutes, "stall", "restart a turn silent for this `TIME`; 0: never")
	setting(cmd, &change.AutoReview, parseSwitch, "auto-review", "start reviewers unasked: `on|off`")
	setting(cmd, &change.ReviewRounds, parseCount, "review-rounds", "block a task after `N` rejections")
	setting(cmd, &change.EscalateMinutes, parseMinutes, "escalation", "the orchestrator's `TIME` before you are asked")
	_ = cmd.RegisterFlagCompletionFunc("auto-review", cobra.FixedCompletions([]string{"on", "off"}, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	cli.Aliases(cmd, map[string]string{"max": "concurrency", "limit": "daily-spawns", "escalate": "escalation"})
	return cmd
}

func setting[T any](cmd *cobra.Command, value **T, parse func(string) (T, error), name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		parsed, err := parse(text)
		*value = &parsed
		return err
	})
}

func parseCount(text string) (int, error) {
	count, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return int(count), nil
}

func parseDollars(text string) (float64, error) {
	usd, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil || usd < 0 || math.IsNaN(usd) || math.IsInf(usd, 0) {
		return 0, errors.New("give dollars, such as 20 or 7.50")
	}
	return usd, nil
}

func parseMinutes(text string) (int, error) {
	if minutes, err := parseCount(text); err == nil {
		return minutes, nil
	}
	span, err := time.ParseDuration(text)
	if err != nil || span < 0 || span%time.Minute != 0 {
		return 0, errors.New("give whole minutes, such as 15, 15m or 2h")
	}
	return int(span / time.Minute), nil
}

func parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil && text != "on" && text != "off" {
		return false, errors.New("use on or off")
	}
	return on || text == "on", nil
}

func onOff(on bool) screen.Styled {
	if on {
		return screen.Green.Of("on")
	}
	return screen.Yellow.Of("off")
}

// holding says why no task starts, and what ends that.
func holding(ctx context.Context, status deck.SchedulerStatus) string {
	return status.Holding + onlyIf(!status.Until.IsZero(), ", until "+moment(status.Until)) + onlyIf(!status.Enabled, " (`deckctl scheduler on"+machineFlag(machineOf(ctx))+"`)")
}

func printScheduler(ctx context.Context, env *cli.Env, status deck.SchedulerStatus) {
	limit := func(set bool, text string) string {
		if set {
			return text
		}
		return "no limit"
	}
	env.Out.Field("Scheduler", onOff(status.Enabled))
	env.Out.Field("Holding", screen.Plain.Of(holding(ctx, status)))
	for _, agent := range slices.Sorted(maps.Keys(status.Limited)) {
		env.Out.Field("Plan limit", screen.Yellow.Of(agent+" waits until "+moment(status.Limited[agent])))
	}
	env.Out.Field("Tasks", screen.Plain.Of(fmt.Sprintf("%d at work, %d ready", status.Running, status.Ready)))
	spent := onlyIf(len(status.Unpriced) > 0, ">") + screen.Dollars(status.CostTodayUSD)
	env.Out.Field("Today", screen.Plain.Of(deck.Count(status.SpawnsToday, "spawn")+", "+spent))
	env.Out.Printf("\n")
	var rows [][]screen.Styled
	for _, setting := range [][2]string{
		{"concurrency", strconv.Itoa(status.Concurrency)},
		{"daily-spawns", limit(status.DailySpawns > 0, strconv.Itoa(status.DailySpawns))},
		{"daily-cost", limit(status.DailyCostUSD > 0, screen.Dollars(status.DailyCostUSD))},
		{"verify-concurrency", strconv.Itoa(status.VerifyConcurrency)},
		{"hours", status.Hours},
		{"stall", limit(status.StallMinutes > 0, strconv.Itoa(status.StallMinutes)+"m")},
		{"auto-review", onOff(status.AutoReview).Text},
		{"review-rounds", strconv.Itoa(status.ReviewRounds)},
		{"escalation", strconv.Itoa(status.EscalateMinutes) + "m"},
	} {
		rows = append(rows, []screen.Styled{{Text: setting[0]}, {Text: setting[1]}})
	}
	env.Out.Table([]screen.Column{{Header: "SETTING"}, {Header: "VALUE"}}, rows)
	env.NoteUnpriced(status.Unpriced)
}
