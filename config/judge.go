package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/config/textfile"
)

const judgedProjectsKey = "judge.projects"

// Each of these may look at those before it.
func judgeSettings() []setting {
	return []setting{
		{"judge.url", "", setJudgeURL},
		{"judge.agent", "", setJudgeAgent},
		{"judge.model", "", setJudgeModel},
		{"judge.effort", "", setJudgeEffort},
		{"judge.key", "", setJudgeKey},
		{"judge.key_file", "", setJudgeKeyFile},
		{"judge.timeout", "90s", setJudgeTimeout},
		{"judge.prompt_kb", "32", setJudgeBudget},
		{"judge.calls_per_minute", "6", func(c *Config, value string) error { return setBetween(&c.Judge.PerMinute, value, 1, 600) }},
		{"judge.daily_calls", "200", func(c *Config, value string) error { return setBetween(&c.Judge.DailyCalls, value, 1, 100_000) }},
		{"judge.daily_usd", "2", setJudgeCost},
		{"judge.backlog", "7d", setJudgeBacklog},
		{judgedProjectsKey, "", setJudgedProjects},
	}
}

// setJudgeURL never repeats the value, which may hold a key.
func setJudgeURL(c *Config, value string) error {
	c.Judge.URL = strings.TrimSuffix(value, "/")
	address, err := url.Parse(c.Judge.URL)
	switch {
	case value == "":
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" || !strings.HasSuffix(c.Judge.URL, "/v1"):
		return errors.New(`must be a URL that ends in /v1, such as "http://127.0.0.1:11434/v1"`)
	case address.User != nil || strings.ContainsAny(value, "?#"):
		return errors.New("takes no user, password or query; put a key into judge.key_file")
	}
	return nil
}

func setJudgeAgent(c *Config, value string) error {
	if value == "" {
		return nil
	}
	if c.Judge.URL != "" {
		return errors.New("is set beside judge.url; keep one of the two")
	}
	return choose(func(c *Config, value string) { c.Judge.Agent = value }, "claude", "codex")(c, value)
}

func setJudgeModel(c *Config, value string) error {
	switch c.Judge.Model = value; {
	case value == "" && c.Judge.URL != "":
		return errors.New("is missing; name a model that judge.url serves")
	case value != "" && !c.Judge.Configured():
		return errors.New("is set without judge.url or judge.agent; say where the model is")
	case value != deck.Line(value, 2*deck.NameLimit):
		return fmt.Errorf("is %q; use the name of a model", deck.Clip(value, deck.NameLimit))
	}
	return nil
}

func setJudgeEffort(c *Config, value string) error {
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	if c.Judge.Agent != "claude" {
		efforts = slices.Concat([]string{"none", "minimal"}, efforts)
	}
	if value == "" {
		return nil
	}
	return choose(func(c *Config, value string) { c.Judge.Effort = value }, efforts...)(c, value)
}

func setJudgeKey(c *Config, value string) error {
	c.Judge.Key = strings.TrimSpace(value)
	address, _ := url.Parse(c.Judge.URL) // It has been checked.
	switch {
	case c.Judge.Key == "":
	case strings.ContainsFunc(c.Judge.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("must hold the key alone, on one line")
	case address.Scheme == "http" && !deck.IsLoopback(address.Hostname()):
		return errors.New("would cross the network unencrypted; give judge.url an https:// address")
	}
	return nil
}

func setJudgeKeyFile(c *Config, value string) error {
	if value == "" {
		return nil
	}
	if c.Judge.Key != "" {
		return errors.New("is set beside judge.key or DECKD_JUDGE_KEY; keep one of the two")
	}
	if err := setFile(c, &value, value); err != nil {
		return err
	}
	text, err := textfile.ReadFile("names a file that", value, textfile.SecretLimit)
	if err != nil {
		return err
	}
	if err := setJudgeKey(c, text); err != nil || c.Judge.Key != "" {
		return err
	}
	return errors.New("names an empty file")
}

func setJudgeTimeout(c *Config, value string) (err error) {
	if c.Judge.Timeout, err = time.ParseDuration(value); err != nil || c.Judge.Timeout <= 0 || c.Judge.Timeout > time.Hour {
		return fmt.Errorf(`is %q; use a duration such as "90s", at most 1h`, value)
	}
	return nil
}

func setBetween(number *int, value string, least, most int) (err error) {
	if *number, err = strconv.Atoi(value); err != nil || *number < least || *number > most {
		return fmt.Errorf("is %q; use a whole number from %d to %d", value, least, most)
	}
	return nil
}

func setJudgeBudget(c *Config, value string) error {
	err := setBetween(&c.Judge.Budget, value, 6, 500)
	c.Judge.Budget *= 1000
	return err
}

func setJudgeCost(c *Config, value string) error {
	usd, err := strconv.ParseFloat(value, 64)
	if c.Judge.DailyCost = deck.Dollars(usd); err == nil && usd >= 1e-6 && usd <= 1e6 {
		return nil
	}
	return fmt.Errorf("is %q; use an amount of US dollars above 0, such as 2 or 0.5", value)
}

func setJudgeBacklog(c *Config, value string) error {
	age, ok := deck.ParseAge(value)
	if c.Judge.Backlog = age; !ok && value != "off" {
		return fmt.Errorf(`is %q; use an age such as "7d", or "off" to judge only when asked`, value)
	}
	return nil
}

// joinJudgedProjects keeps an empty list apart from none, which would allow every project.
func joinJudgedProjects(list []any) string {
	if joined := joinRoots(list); joined != "" {
		return joined
	}
	return string(os.PathListSeparator)
}

func setJudgedProjects(c *Config, value string) error {
	for _, project := range filepath.SplitList(value) {
		switch {
		case filepath.IsAbs(project) || strings.HasPrefix(project, "~/"):
			if err := setFile(c, &project, project); err != nil {
				return err
			}
		case project == "" || strings.ContainsAny(project, `/\*,`):
			return fmt.Errorf(`holds %q; list whole paths or names of folders, as in ["~/code/shop", "blog"], or leave it out for all`, project)
		}
		c.Judge.Projects = append(c.Judge.Projects, filepath.Clean(project))
	}
	return nil
}
