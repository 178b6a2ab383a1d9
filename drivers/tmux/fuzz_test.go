package tmux

import (
	"bufio"
	"strconv"
	"strings"
	"testing"
)

func FuzzAPanesTextCannotEndItsReply(f *testing.F) {
	for _, seed := range []string{"", "a\n\nb", "%end 1 2 1", "%error 7 8 0\n%begin 7 9 1\n%exit"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		const guard = " 7 8 1\n"
		if strings.Contains(output+"\n", guard) {
			t.Skip()
		}
		c, replies, notices := control{waiting: make(chan chan reply, 1)}, make(chan reply, 1), 0
		c.waiting <- replies
		c.read(bufio.NewReader(strings.NewReader("%begin"+guard+output+"\n%end"+guard+"%sessions-changed\n")), nil, func() { notices++ })
		if len(replies) != 1 || <-replies != (reply{output: output}) || notices != 1 {
			t.Errorf("the reply has changed, or there were %d notices", notices)
		}
	})
}

func FuzzASpeltWordReadsBack(f *testing.F) {
	f.Add("a \"b\" $C ~ \\; #{d}\n登\xff")
	f.Fuzz(func(t *testing.T, word string) {
		line := string(Command{word}.spell(nil))
		if got, err := strconv.Unquote(strings.TrimSuffix(line, " ")); err != nil || got != word || strings.ContainsAny(line, "$~\n") {
			t.Errorf("it is spelt %s", line)
		}
	})
}
