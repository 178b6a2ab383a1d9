package requests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

type answerOptions struct {
	decideOptions
	literal bool
}

// NewAnswer makes `answer`.
func NewAnswer(env *cli.Env) *cobra.Command {
	o := answerOptions{decideOptions: decideOptions{Env: env, answer: deck.Answer{Decision: deck.Allow}}}
	cmd := &cobra.Command{
		Use:   "answer ID [ANSWER...]",
		Short: "Answer an agent's questions, or choose in a dialog",
		Long: `Answer an agent's questions, with one ANSWER for each. With none, they are asked at the terminal.

An ANSWER is an option's label or number, or your own words. Where a question takes several
options, separate them with commas. Options whose labels are numbers go by label alone.

` + refHelp,
		Example: `  deckctl answer r7k2 2
  deckctl answer r7k2 Blue Ham,Kale "Call it deckd"
  deckctl answer r7k2`,
		Args:              cli.Args("ID", "..."),
		ValidArgsFunction: complete(env, deck.QuestionRequest, deck.DialogRequest),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&o.literal, "text", false, "take each ANSWER as your own words, even a number")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *answerOptions) run(ctx context.Context, ref string, given []string) error {
	if len(given) == 0 && !o.Interactive {
		return cli.Usagef("ANSWER is missing, and there is no terminal to ask at")
	}
	request, err := resolve(ctx, o.Env, ref)
	switch {
	case err != nil:
		return err
	case request.Kind != deck.QuestionRequest && request.Kind != deck.DialogRequest:
		return fmt.Errorf("request %s is a %s, not a question; use `deckctl approve` or `deckctl deny`", request.ID, request.Kind)
	case len(given) == 0:
		o.answer.Answers, err = o.ask(request.Questions)
	default:
		o.answer.Answers, err = o.match(request.Questions, given)
	}
	if err != nil {
		return err
	}
	return o.send(ctx, request)
}

func (o *answerOptions) match(questions []deck.Question, given []string) ([][]string, error) {
	several := len(questions) == 1 && questions[0].Multiple
	if !several && len(given) != len(questions) {
		return nil, cli.Usagef("the request asks %s and got %s; give one for each, and quote words that belong together",
			deck.Count(len(questions), "question"), deck.Count(len(given), "answer"))
	}
	answers := make([][]string, len(questions))
	for i, text := range given {
		index := min(i, len(questions)-1)
		choices, err := o.choose(questions[index], text)
		if err != nil {
			return nil, cli.Usagef("question %d: %w", index+1, err)
		}
		answers[index] = append(answers[index], choices...)
	}
	return answers, nil
}

func (o *answerOptions) ask(questions []deck.Question) ([][]string, error) {
	var answers [][]string
	for index := range questions {
		printQuestion(o.Err, questions, index)
		for len(answers) == index {
			text, err := o.Ask("Answer:")
			if err != nil {
				return nil, err
			}
			if choices, err := o.choose(questions[index], text); err != nil {
				o.Note("Try again: %s.", err)
			} else {
				answers = append(answers, choices)
			}
		}
	}
	return answers, nil
}

// choose reads text as options if all of it names options, and otherwise as the person's own words.
func (o *answerOptions) choose(question deck.Question, text string) ([]string, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the answer is empty")
	}
	if o.literal {
		return []string{text}, nil
	}
	parts := []string{text}
	if _, whole := option(question, text); !whole {
		parts = strings.Split(text, ",")
	}
	var labels []string
	var stray string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		label, found := option(question, part)
		switch {
		case found && !slices.Contains(labels, label):
			labels = append(labels, label)
		case found:
		case !question.Closed && Numbered(question) && len(part) == 1 && isNumber(part):
			stray = part // More likely a slip than an answer, unlike 8080.
		case question.Closed:
			return nil, errors.New("it takes only its options")
		default:
			return []string{text}, nil
		}
	}
	if stray != "" {
		return nil, fmt.Errorf("there is no option %s; to answer with that number, use --text", stray)
	}
	if len(labels) > 1 && !question.Multiple {
		return nil, errors.New("it takes one option")
	}
	return labels, nil
}

// option finds the label that text stands for.
func option(question deck.Question, text string) (label string, found bool) {
	var alike []string
	for i, option := range question.Options {
		if option.Label == text || Numbered(question) && strconv.Itoa(i+1) == text {
			return option.Label, true
		}
		if strings.EqualFold(screen.Line(option.Label), text) {
			alike = append(alike, option.Label)
		}
	}
	if len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}

// Numbered reports whether options go by number, which they cannot where a label is one.
func Numbered(question deck.Question) bool {
	return len(question.Options) > 0 && !slices.ContainsFunc(question.Options, func(o deck.Option) bool { return isNumber(o.Label) })
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(strings.TrimSpace(text))
	return err == nil
}
