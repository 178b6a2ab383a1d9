package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func FuzzLinesReadTheSameFromEitherEnd(f *testing.F) {
	f.Add("{}\r\n\n{\"a\":1}\ntorn", uint16(0))
	f.Add("a\nb\n", uint16(2))
	f.Fuzz(func(t *testing.T, text string, pad uint16) {
		text += strings.Repeat("x", backwardStep-int(pad)) // Moves the edge of a step through the text.
		var forward, backward []string
		lines := newLines(t.Context(), strings.NewReader(text), func(int64) {})
		defer lines.close()
		for more := true; more; forward = append(forward, strings.TrimSuffix(string(lines.line), "\n")) {
			more = lines.next()
		}
		err := splitBackward(t.Context(), strings.NewReader(text), int64(len(text)), func(line []byte, offset int64) error {
			backward = append(backward, text[offset:][:len(line)])
			return nil
		})
		if slices.Reverse(backward); err != nil || len(text) < bufferBytes && !slices.Equal(forward, backward) {
			t.Errorf("%.20q is not %.20q (%v)", forward, backward, err)
		}
	})
}

func FuzzACutStringIsStillJSON(f *testing.F) {
	f.Add("\\\"\\\\é\x01🙂", uint8(3), uint8(1))
	f.Add(`\\\\\\\\\\\\`, uint8(9), uint8(2))
	f.Fuzz(func(t *testing.T, text string, before, step uint8) {
		whole := strings.ToValidUTF8(strings.Repeat("x", maxString-int(before))+text, "?")
		line, _ := json.Marshal([]string{whole, "end"})
		var s squeezer
		s.add(line[:maxString-255])
		for piece := range slices.Chunk(line[maxString-255:], 1+int(step)) {
			s.add(piece)
		}
		var got []string
		if err := json.Unmarshal(s.kept, &got); err != nil || len(got) != 2 || got[1] != "end" || !strings.HasPrefix(whole, strings.TrimSuffix(got[0], "…")) {
			t.Errorf("it ends in %q (%v)", s.kept[maxString-300:], err)
		}
	})
}

func FuzzARecordIsFoundAfterATornOne(f *testing.F) {
	f.Add(`{"a":"b\`, `}{"\`)
	f.Add("\x00\x00", "_usage")
	f.Fuzz(func(t *testing.T, torn, text string) {
		record, _ := json.Marshal(map[string]any{"text": text, "more": map[string]int{}})
		line := append([]byte(torn+"x"), record...)
		if found := salvage(line); len(found) == 0 || !bytes.Equal(found[len(found)-1], record) {
			t.Errorf("it finds %q", found)
		}
		if Holds(line, "a_b") != bytes.Contains(line, []byte("a_b")) {
			t.Error("Holds differs from Contains")
		}
	})
}

func FuzzIndentingKeepsTheValueAndStaysSmall(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"]\"["]}`, strings.Repeat("[", 9000) + strings.Repeat("]", 9000), `[` + strings.Repeat(`{},`, 300) + `1]`, "no", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		got := Indented(raw)
		var before, after bytes.Buffer
		_, _ = json.Compact(&before, raw), json.Compact(&after, []byte(got))
		if before.String() != after.String() || len(got) > 2*(maxIndented+1)*len(raw) {
			t.Errorf("%d bytes became %d: %.200s", len(raw), len(got), got)
		}
	})
}
