package chat

import (
	"testing"
)

func FuzzAClosedTextLeavesNothingOpen(f *testing.F) {
	for _, seed := range []string{"```go\na", "  ~~~~\n~~~", "<!-- a\n```", "<pre>a</pre>\n<?", "``` ` \n    ```"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text += "\n"; closer(text+closer(text)) != "" {
			t.Errorf("%q does not close it", closer(text))
		}
	})
}
