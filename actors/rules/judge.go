package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/rules/match"
)

// Has reports whether any rule has the effect.
func (r *Rules) Has(effect deck.Verdict) bool { return r.current.Load().set.Has(effect) }

// Judge rules on a call. Only one that asks for permission can be allowed. It may read the disk.
func (r *Rules) Judge(use *deck.Use, asks bool) deck.Ruling {
	set := r.current.Load().set
	return judge(set, r.disk, use, asks && set.Has(deck.RuleAllows))
}

func judge(set *match.Set, disk match.Disk, use *deck.Use, asks bool) deck.Ruling {
	if set.Has(deck.RuleDenies) {
		if rule, found := set.Deny(use, disk); found {
			return deck.Ruling{Verdict: deck.RuleDenies, Rules: []deck.Rule{rule}, Why: fmt.Sprintf(
				"The user's deckd rule %s (deny `%s`) refused this call. Do not try it another way; tell the user if you need it.", rule.ID, rule.Pattern)}
		}
	}
	if !asks {
		return deck.Ruling{Verdict: deck.RuleAsks}
	}
	rules, err := set.Allow(use, disk)
	if err != nil {
		return deck.Ruling{Verdict: deck.RuleAsks, Why: err.Error(), Rules: []deck.Rule{}}
	}
	patterns := make([]string, len(rules))
	for i, rule := range rules {
		patterns[i] = "`" + rule.Pattern + "`"
	}
	return deck.Ruling{Verdict: deck.RuleAllows, Rules: rules, Why: "allow " + strings.Join(patterns, ", ")}
}

// inherent are the gaps that no setup closes.
var inherent = []deck.Gap{
	{Kind: deck.UseShell, Why: "what a script, alias or interpreter runs by itself is not seen"},
	{Kind: deck.UseEdit, Why: "in a shell command, only redirections and such programs as rm, mv, cp, tee and sed -i are seen to change a file"},
	{Kind: deck.UseRead, Why: "a search of a whole folder is not seen to read its files, nor is a command that does not name them"},
	{Kind: deck.UseFetch, Why: "redirects and web searches are not seen, nor is a command that does not hold the URL"},
}

// Try says what would become of a call, which is written like a pattern. Without a folder it is in no project.
func (r *Rules) Try(ctx context.Context, call, dir string, local bool) (trial deck.RuleTrial, err error) {
	kind, target := match.Split(call)
	if target == "" {
		return trial, deck.Errorf(deck.Invalid, "there is no call to test")
	}
	if kind == deck.UseFetch && !strings.Contains(target, "://") {
		target = "https://" + target
	}
	if rest, found := strings.CutPrefix(target, "~/"); found && kind != deck.UseShell {
		target = r.Home + "/" + rest
	}
	use, disk := &deck.Use{Kind: kind, Targets: []string{target}, Remote: dir == ""}, r.disk
	if dir != "" {
		place, err := r.locate(ctx, dir, local)
		if err != nil {
			return trial, err
		}
		if use.Folder, trial.Project = place.Dir, place.Name(); !local {
			disk = asWritten{place: place}
		}
	}
	trial.Kind, trial.Ruling = kind, judge(r.current.Load().set, disk, use, true)
	trial.Gaps = slices.DeleteFunc(append(r.Gaps(), inherent...), func(gap deck.Gap) bool { return gap.Kind != "" && gap.Kind != kind })
	return trial, nil
}
