package screen

import "strings"

// Finish adds a space where the last word could keep a list of completions open, or make Enter a line break.
func Finish(prompt string) string {
	if strings.ContainsAny(prompt[strings.LastIndexAny(prompt, " \n")+1:], `@/\:#$`) {
		return prompt + " "
	}
	return prompt
}
