package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// JSONFlag adds --json.
func JSONFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "json", false, "print JSON")
}

// ChoiceFlag adds a flag that takes one of the allowed values. Here and below a name may end in a short form: "status -s".
func ChoiceFlag[T ~string](cmd *cobra.Command, value *T, name string, allowed []T, usage string) {
	addChoice(cmd, name, usage, &choice[T]{allowed, string(*value), func(chosen []T) error {
		if len(chosen) > 1 {
			return errors.New("give one value")
		}
		*value = chosen[0]
		return nil
	}})
}

// ChoicesFlag adds a flag that takes any of the allowed values, repeated or separated by commas.
func ChoicesFlag[T ~string](cmd *cobra.Command, values *[]T, name string, allowed []T, usage string) {
	addChoice(cmd, name, usage, &choice[T]{allowed, "", func(chosen []T) error {
		*values = append(*values, chosen...)
		return nil
	}})
}

func addChoice[T ~string](cmd *cobra.Command, name, usage string, flag *choice[T]) {
	name, short, _ := strings.Cut(name, " -")
	cmd.Flags().VarP(flag, name, short, usage+": "+Join(flag.allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return strings.Fields(Join(flag.allowed, " ")), cobra.ShellCompDirectiveNoFileComp
	})
}

type choice[T ~string] struct {
	allowed  []T
	fallback string
	store    func([]T) error
}

func (c *choice[T]) String() string { return c.fallback }
func (c *choice[T]) Type() string   { return "string" }

func (c *choice[T]) Set(text string) error {
	var chosen []T
	for value := range strings.SplitSeq(text, ",") {
		if !slices.Contains(c.allowed, T(value)) {
			return fmt.Errorf("use one of %s", Join(c.allowed, ", "))
		}
		chosen = append(chosen, T(value))
	}
	return c.store(chosen)
}

// Aliases lets flags go by other names, which the help does not list.
func Aliases(cmd *cobra.Command, names map[string]string) {
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(names[name], name))
	})
}

// Join is strings.Join for any string type.
func Join[T ~string](values []T, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, separator)
}

// Args accepts exactly the named arguments, or more when the last name is "...".
// None may be blank: a script's unset variable must not match anything.
func Args(names ...string) cobra.PositionalArgs {
	open := slices.Contains(names, "...")
	if open {
		names = names[:len(names)-1]
	}
	return func(_ *cobra.Command, args []string) error {
		for i, name := range names {
			if i >= len(args) || strings.TrimSpace(args[i]) == "" {
				return fmt.Errorf("%s is missing", name)
			}
		}
		if !open && len(args) > len(names) {
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// Group makes a command that only holds others.
func Group(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.Args = NoSuchCommand
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var names []string
		for _, child := range cmd.Commands() {
			names = append(names, child.Name())
		}
		return Usagef("%s needs one of %s", cmd.Name(), strings.Join(names, ", "))
	}
	return cmd
}

// NoSuchCommand refuses an argument where only a command can stand.
func NoSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 && args[0] != "" {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}
