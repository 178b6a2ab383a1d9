package wire

import (
	"bytes"
	"encoding/hex"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") }

func decode(pieces ...[]byte) (frames []Frame, damaged int) {
	d := Decoder{Found: func(f *Frame, _ Format) { frames = append(frames, *f) }, Damaged: func() { damaged++ }}
	for _, piece := range pieces {
		d.Feed(piece)
	}
	return frames, damaged
}

func encoded(format Format, frame Frame) []byte {
	data, _ := format.Encode(&frame)
	return data
}

func TestReferenceVectors(t *testing.T) {
	if sum := checksum([]byte("123456789")); sum != 0x29b1 {
		t.Errorf("the check value is %04x", sum)
	}
	ping := Frame{Seq: 1, Ping: &Clock{5}}
	vector, _ := hex.DecodeString("0CDEC10108016202080588B600")
	if got := encoded(Binary, ping); !bytes.Equal(got, vector) {
		t.Errorf("got % X", got)
	}
	if frames, _ := decode(vector); !reflect.DeepEqual(frames, []Frame{ping}) {
		t.Errorf("got %+v", frames)
	}
}

func TestJSONFollowsProtobufsMapping(t *testing.T) {
	got := encoded(JSONLines, Frame{AgentChanged: &AgentChanged{&Agent{ID: "a", Title: "x > y", Status: Waiting, StatusSinceMs: 5, CostUSD: 0.5}}})
	if want := `{"agentChanged":{"agent":{"id":"a","title":"x > y","status":"STATUS_WAITING","statusSinceMs":"5","costUsd":0.5}}}` + "\n"; string(got) != want {
		t.Errorf("got %s", got)
	}
	hello := []Frame{{Seq: 1, Hello: &Hello{BoardID: "b", Inputs: []Input{1, 4}, MaxFrame: 512}}}
	for line, want := range map[string][]Frame{
		`{"seq":1,"hello":{"boardId":"b","inputs":["INPUT_BUTTON",4],"maxFrame":512}}`:                          hello,
		` {"seq":"1","hello":{"board_id":"b","inputs":[1,4],"max_frame":"512","new":1,"type":null}}`:            hello,
		"\xff{\"seq\":7,\"ans" + `{"seq":1,"hello":{"boardId":"b","inputs":["INPUT_BUTTON",4],"maxFrame":512}}`: hello,
		`{"seq":2,"listHats":{}}`:                {{Seq: 2}},
		`sent {"seq":3,"answer":{"key":"1"}}`:    nil,
		`{"seq":3,"answer":{"key":1}}`:           nil,
		`{"seq":-1,"getState":{}}`:               nil,
		`{"seq":3,"answer":{},"interrupt":{}}`:   nil,
		`{"seq":3,"getState":{}}{"getState":{}}`: nil,
	} {
		if frames, _ := decode([]byte(line + "\r\n")); !reflect.DeepEqual(frames, want) {
			t.Errorf("%s gave %+v", line, frames)
		}
	}
}

func samples() []Frame {
	return []Frame{
		{Seq: 1, Hello: &Hello{1, "b", "knob", "1.0", &Display{128, 64, true}, []Input{1, 2}, 512}},
		{Seq: 10, Answer: &Answer{"a", "p", "1"}},
		{Seq: 2, CertRequest: &CertRequest{[]byte("\x00" + magic + strings.Repeat("\n", 254) + "\x00")}},
		{NetStatus: &NetStatus{Wifi: WifiConnected, SSID: "café", RSSI: -60}},
		{Seq: 3, GetState: &struct{}{}},
	}
}

func TestAFrameSurvivesAnyTornOneBeforeIt(t *testing.T) {
	for _, format := range []Format{Binary, JSONLines} {
		for _, frame := range samples() {
			data := encoded(format, frame)
			for cut := range len(data) - 2 {
				torn := slices.Clone(data[:cut])
				if format == JSONLines && frame.Hello == nil {
					torn = append(torn, '\n')
				}
				if frames, _ := decode(torn, data); !reflect.DeepEqual(frames, []Frame{frame}) {
					t.Fatalf("%q after %q gave %+v", data, torn, frames)
				}
			}
		}
	}
}

func TestAFlippedBitIsNeverAPress(t *testing.T) {
	data := encoded(Binary, samples()[1])
	for bit := range 8 * len(data) {
		flipped := slices.Clone(data)
		flipped[bit/8] ^= 1 << (bit % 8)
		if frames, _ := decode(flipped, []byte{0}); len(frames) > 0 && !reflect.DeepEqual(frames, samples()[1:2]) {
			t.Errorf("bit %d gave %+v", bit, frames[0])
		}
	}
}

// stable checks that what was decoded comes back the same in both formats.
func stable(t rapid.TB, frame Frame) {
	for _, format := range []Format{Binary, JSONLines} {
		data, size := format.Encode(&frame)
		if size > MaxFrame {
			continue
		}
		if again, _ := decode(data); len(again) == 0 || !bytes.Equal(encoded(format, again[len(again)-1]), data) {
			t.Fatalf("%q came back as %+v", data, again)
		}
	}
}

func checkStream(t rapid.TB, noise []byte, repeats uint8) {
	frames, _ := decode(noise)
	if bytewise, _ := decode(slices.Collect(slices.Chunk(noise, 1))...); !reflect.DeepEqual(bytewise, frames) {
		t.Fatalf("in one piece it gave %+v, and byte by byte %+v", frames, bytewise)
	}
	for _, frame := range frames {
		stable(t, frame)
	}
	for format, gap := range map[Format]string{Binary: "", JSONLines: "\n"} {
		var last *Frame
		d := Decoder{Found: func(f *Frame, _ Format) { last = f }, Damaged: func() {}}
		d.Feed(append(bytes.Repeat(noise[:min(len(noise), 200)], int(repeats)), gap...))
		last = nil
		if d.Feed(encoded(format, samples()[1])); !reflect.DeepEqual(last, &samples()[1]) || len(d.chunk) > 2*longest {
			t.Fatalf("after the noise came %+v", last)
		}
	}
}

// checkProtobuf gets past the checksum, which noise seldom does.
func checkProtobuf(t rapid.TB, data []byte) {
	var frame Frame
	if readMessage(data, reflect.ValueOf(&frame).Elem()) && bodies(&frame) <= 1 {
		stable(t, frame)
	}
}

// damaged overwrites, drops and adds a few bytes.
func damaged(t *rapid.T, data []byte) []byte {
	for range rapid.IntRange(0, 3).Draw(t, "faults") {
		at := rapid.IntRange(0, len(data)).Draw(t, "at")
		end := min(at+rapid.IntRange(0, 2).Draw(t, "dropped"), len(data))
		data = slices.Replace(data, at, end, rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "added")...)
	}
	return data
}

// anyFrame has one body, of any kind and with any values.
func anyFrame(t *rapid.T) (frame Frame) {
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch {
		case v.Kind() == reflect.Pointer:
			fill(grow(v))
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				if rapid.Bool().Draw(t, "set") {
					fill(field)
				}
			}
		case isList(v):
			for range rapid.IntRange(1, 3).Draw(t, "items") {
				fill(grow(v))
			}
		case v.Kind() == reflect.Slice:
			v.SetBytes(rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "bytes"))
		case v.Kind() == reflect.String:
			v.SetString(rapid.StringN(0, 20, -1).Draw(t, "text"))
		case v.CanInt():
			v.SetInt(rapid.Int64().Draw(t, "number"))
		case v.CanUint():
			v.SetUint(rapid.Uint64().Draw(t, "count"))
		case v.CanFloat():
			v.SetFloat(rapid.Float64Range(0, 1e9).Draw(t, "cost"))
		default:
			v.SetBool(true)
		}
	}
	fields := reflect.ValueOf(&frame).Elem()
	fill(fields.Field(0))
	fill(fields.Field(rapid.IntRange(1, fields.NumField()-1).Draw(t, "body")))
	return frame
}

func TestAnyFrameComesBackAsItWasSent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := anyFrame(t)
		for _, format := range []Format{Binary, JSONLines} {
			data, size := format.Encode(&frame)
			if frames, damaged := decode(data); size <= MaxFrame && (damaged > 0 || !reflect.DeepEqual(frames, []Frame{frame})) {
				t.Fatalf("%q came back as %+v", data, frames)
			}
		}
	})
}

func TestDamageNeverStopsADecoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := anyFrame(t)
		for _, format := range []Format{Binary, JSONLines} {
			checkStream(t, damaged(t, encoded(format, frame)), rapid.Uint8().Draw(t, "repeats"))
		}
		checkProtobuf(t, damaged(t, appendMessage(nil, reflect.ValueOf(frame))))
	})
}

func FuzzStream(f *testing.F) {
	for _, frame := range samples() {
		f.Add(encoded(Binary, frame), uint8(0))
		f.Add(encoded(JSONLines, frame), uint8(200))
	}
	f.Fuzz(func(t *testing.T, noise []byte, repeats uint8) { checkStream(t, noise, repeats) })
}

func FuzzProtobuf(f *testing.F) {
	for _, frame := range samples() {
		f.Add(appendMessage(nil, reflect.ValueOf(frame)))
	}
	f.Add([]byte("\x52\x04\x32\x02\x01\x02")) // a Hello with packed inputs
	f.Fuzz(func(t *testing.T, data []byte) { checkProtobuf(t, data) })
}
