package hookfile

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzHooksLeaveNoTrace(f *testing.F) {
	for _, seed := range []string{
		"", "{}", "\ufeff{\r\n\t\"hooks\": { }\r\n}\r\n", "\xff\xfe{\x00}\x00", `{"a":1,}`, `{"hooks":null,"b":"\u00e9"}`,
		"{ // mine\n  \"hooks\": {\"Stop\": [ /* none */ ]} // too\n}", `{"hooks":{"Stop":[{"matcher":"a","hooks":[{"command":"b"}]}]}}`,
	} {
		f.Add([]byte(seed), strings.Contains(seed, "//"))
	}
	own, events := Hook{Command: "exec deckhook 'é'", Mark: "exec deckhook"}, []string{"Stop", "PreToolUse"}
	f.Fuzz(func(t *testing.T, original []byte, comments bool) {
		d, err := parse(original, comments)
		if err != nil || len(d.installed(own).Present) > 0 {
			return
		}
		empty := vacancies{}
		hooked, err := d.setHooks(own, events, empty)
		if err != nil {
			return
		}
		if d, err = parse(hooked, comments); err != nil || len(d.installed(own).Right) != len(events) {
			t.Fatalf("with the hooks it is %q (%v)", hooked, err)
		}
		if restored, err := d.setHooks(own, nil, empty); err != nil || !bytes.Equal(restored, original) {
			t.Errorf("%q came back from %q as %q (%v)", original, hooked, restored, err)
		}
	})
}
