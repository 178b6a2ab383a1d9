package rules

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/rules/match"
)

const (
	enoughApprovals = 3
	maxSuggestions  = 50
)

// tally counts the approvals of one project by the exact pattern for each.
type tally map[string]int

type family struct{ project, pattern string }

// Suggest proposes allows for what people keep approving, the most frequent first.
func (r *Rules) Suggest(ctx context.Context) ([]deck.Suggestion, error) {
	precedents, err := r.precedents(ctx)
	if err != nil {
		return nil, err
	}
	set := r.current.Load().set
	families := map[family]tally{}
	barred := match.NewRecord(r.disk)
	for _, p := range precedents {
		if p.barred {
			barred.Add(&p.use)
		}
		if !p.approved || p.barred || p.use.Remote || judge(set, r.disk, &p.use, false).Verdict == deck.RuleDenies {
			continue
		}
		place, parts, _ := match.Parts(&p.use, r.disk) // One that must go to a person has no parts.
		counted := map[string]bool{}
		for _, part := range parts {
			exact, wider := patternsFor(p.use.Kind, part)
			if exact == "" || counted[exact] || !r.disk.IsDir(place.Dir) || set.AllowsPart(p.use.Kind, place, part) {
				continue
			}
			f := family{place.Name(), cmp.Or(wider, exact)}
			if families[f] == nil {
				families[f] = tally{}
			}
			counted[exact] = true
			families[f][exact]++
		}
	}

	suggestions := []deck.Suggestion{}
	propose := func(project, text string, approvals int) bool {
		if approvals < enoughApprovals {
			return false
		}
		if pattern, err := match.Parse(text, deck.RuleAllows, r.Home); err != nil || barred.Meets(pattern) || !match.Printable(project) {
			return false
		}
		suggestions = append(suggestions, deck.Suggestion{
			NewRule: deck.NewRule{Effect: deck.RuleAllows, Pattern: text, Project: project}, Approvals: approvals,
			Command: "deckctl rules add allow " + match.Quote(text) + " --project " + match.Quote(project),
		})
		return true
	}
	for f, exacts := range families {
		total := 0
		for count := range maps.Values(exacts) {
			total += count
		}
		if len(exacts) == 1 || !propose(f.project, f.pattern, total) {
			for exact, count := range exacts {
				propose(f.project, exact, count)
			}
		}
	}
	slices.SortFunc(suggestions, func(a, b deck.Suggestion) int {
		return cmp.Or(b.Approvals-a.Approvals, strings.Compare(a.Command, b.Command))
	})
	return suggestions[:min(len(suggestions), maxSuggestions)], nil
}

var (
	subcommand = regexp.MustCompile(`^[a-z][a-z-]*$`)
	pathLike   = regexp.MustCompile(`^(\w[\w-]*)?[./][\w./-]*$`)
)

// patternsFor returns the pattern for just this part, and one for its like if that is still narrow.
func patternsFor(kind deck.UseKind, part match.Part) (exact, wider string) {
	text := part.String()
	// A backslash means something else to fish, into which the command may be pasted.
	if strings.Contains(filepath.ToSlash(text), `\`) || kind != deck.UseShell && (text == "." || strings.Contains(text, "*")) {
		return "", ""
	}
	prefix := string(kind) + ":"
	switch kind {
	case deck.UseShell:
		// Only the paths at the end of a subcommand vary, so that there is no `rm *` or `npm run *`.
		fixed := part.Words
		for len(fixed) > 2 && pathLike.MatchString(fixed[len(fixed)-1]) {
			fixed = fixed[:len(fixed)-1]
		}
		if len(fixed) < len(part.Words) && subcommand.MatchString(fixed[1]) {
			wider = match.Part{Words: fixed}.String() + " *"
		}
		return text, wider
	case deck.UseFetch:
		return prefix + match.Host(part.Target), ""
	case deck.UseMCP:
		return prefix + text, ""
	default:
		if ending := filepath.Ext(text); part.InProject != "" && ending != "" && ending != filepath.Base(text) {
			wider = prefix + filepath.ToSlash(filepath.Join(filepath.Dir(text), "*"+ending))
		}
		return prefix + filepath.ToSlash(text), wider
	}
}
