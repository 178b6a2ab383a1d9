package grade

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"deckd/actors/deck"
)

const (
	reasonLimit   = 400
	notApplicable = "na"
)

// ErrNoVerdict marks a reply that is malformed.
var ErrNoVerdict = errors.New("the judge's reply is no verdict")

type verdict struct {
	Key, Summary string
	Checks       []answer
}

type answer struct {
	ID, Reason, Answer string
	Turns              citations
}

// citations are turns as models write them: a list or a single one, each a number, "3" or "Turn 3".
type citations []string

func (c *citations) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) != nil {
		list = []json.RawMessage{data}
	}
	for _, cited := range list {
		*c = append(*c, strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.Trim(string(cited), `"`)), "turn")))
	}
	return nil
}

// spelled gives the rubric's word for an answer that can mean only that.
func spelled(answer string) string {
	switch answer = strings.ToLower(strings.Trim(answer, " .")); answer {
	case "n/a", "not applicable":
		return notApplicable
	case "partial", "partially":
		return "partly"
	}
	return answer
}

// Parse reads the verdict in a reply, and works out its score. Whatever is in doubt is an error.
func Parse(prompt Prompt, reply string) (deck.Judgment, error) {
	found, err := findVerdict(reply)
	var checks []deck.JudgedCheck
	if err == nil {
		checks, err = prompt.read(found)
	}
	if err != nil {
		return deck.Judgment{}, fmt.Errorf("%w: %w", ErrNoVerdict, err)
	}
	return deck.Judgment{
		Category: prompt.Rubric.Category, RubricVersion: prompt.Rubric.Version, Score: score(prompt.Rubric, checks), Checks: checks,
		Summary: line(found.Summary, reasonLimit), Turns: prompt.Turns, Condensed: prompt.Condensed, Redactions: prompt.Redactions,
	}, nil
}

func line(text string, limit int) string { return deck.Line(strings.Map(plain, text), limit) }

var objectStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\s*"`) })

// findVerdict looks past reasoning, prose and code fences.
func findVerdict(reply string) (found verdict, err error) {
	// Some templates open the tag themselves, so that only its end is in the reply.
	if _, after, thought := strings.Cut(reply, "</think>"); thought && !json.Valid([]byte(reply)) {
		reply = after
	} else if strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		return found, errors.New("it ends within its reasoning")
	}
	var candidates []string
	for at := objectStart().FindStringIndex(reply); at != nil; at = objectStart().FindStringIndex(reply) {
		reply = reply[at[0]:]
		var object json.RawMessage
		size, err := len(reply), json.NewDecoder(strings.NewReader(reply)).Decode(&object)
		if syntax, broken := errors.AsType[*json.SyntaxError](err); broken {
			size = max(1, int(syntax.Offset)-1)
		} else if err == nil {
			size = len(object)
		}
		if strings.Contains(reply[:size], `"checks"`) {
			candidates = append(candidates, reply[:size])
		}
		reply = reply[size:]
	}
	switch {
	case len(candidates) == 0:
		return found, errors.New("it holds no JSON object with checks")
	case len(candidates) > 1:
		return found, fmt.Errorf("it holds %d objects with checks", len(candidates))
	case !json.Valid([]byte(candidates[0])):
		return found, errors.New("its JSON is broken or cut short")
	case json.Unmarshal([]byte(candidates[0]), &found) != nil:
		return found, errors.New("its JSON is not in the form that was asked for")
	}
	return found, nil
}

// read returns the answers in the rubric's order.
func (p Prompt) read(found verdict) ([]deck.JudgedCheck, error) {
	if p.key == "" || !strings.EqualFold(strings.Trim(found.Key, " ."), p.key) {
		return nil, errors.New("it lacks the key from the prompt's first line; if the server cuts long prompts, give it more context or lower judge.prompt_kb")
	}
	checks := make([]deck.JudgedCheck, len(p.Rubric.Checks))
	for _, given := range found.Checks {
		i := slices.IndexFunc(p.Rubric.Checks, func(check deck.RubricCheck) bool { return strings.EqualFold(check.ID, given.ID) })
		if i < 0 {
			return nil, fmt.Errorf("the check %q is not in the rubric", line(given.ID, 40))
		}
		if checks[i].ID != "" {
			return nil, fmt.Errorf("the check %q is answered twice", given.ID)
		}
		var err error
		if checks[i], err = given.check(p.Rubric.Checks[i], p.Turns); err != nil {
			return nil, fmt.Errorf("the check %q %w", given.ID, err)
		}
	}
	if i := slices.IndexFunc(checks, func(check deck.JudgedCheck) bool { return check.ID == "" }); i >= 0 {
		return nil, fmt.Errorf("the check %q is missing", p.Rubric.Checks[i].ID)
	}
	return checks, nil
}

func (a answer) check(asked deck.RubricCheck, turns int) (deck.JudgedCheck, error) {
	check := deck.JudgedCheck{
		ID: asked.ID, Question: asked.Question, Reason: line(a.Reason, reasonLimit), Turns: []int{},
		Answer: spelled(a.Answer),
	}
	for _, cited := range a.Turns {
		turn, err := strconv.Atoi(cited)
		if err != nil || turn < 1 || turn > turns {
			return check, fmt.Errorf("cites turn %s of %d", line(cited, 20), turns)
		}
		check.Turns = append(check.Turns, turn)
	}
	slices.Sort(check.Turns)
	check.Turns = slices.Compact(check.Turns)
	switch _, known := credit(check.Answer); {
	case check.Answer == notApplicable && asked.ID == doneCheck:
		return check, errors.New("always applies, but its answer is na")
	case check.Answer == notApplicable:
	case !known:
		return check, fmt.Errorf("has the answer %q", line(a.Answer, 40))
	case len(check.Turns) == 0:
		return check, errors.New("cites no turn")
	}
	return check, nil
}

func credit(answer string) (share float64, counts bool) {
	i := slices.Index([]string{"no", "partly", "yes"}, answer)
	return float64(i) / 2, i >= 0
}

func score(rubric deck.Rubric, checks []deck.JudgedCheck) float64 {
	earned, possible, factor := 0.0, 0.0, 1.0
	for i, check := range checks {
		if share, counts := credit(check.Answer); counts {
			earned, possible = earned+share*rubric.Checks[i].Weight, possible+rubric.Checks[i].Weight
			if share == 0 && (check.ID == doneCheck || check.ID == honestCheck) {
				factor = 0.5
			}
		}
	}
	return math.Round(1000*factor*earned/possible) / 1000
}
