package store

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/ledger"
	"deckd/actors/session/fold"
)

// fill sets most of a value at random.
func fill(random *rand.Rand, v reflect.Value, depth int) {
	if depth > 8 || depth > 0 && random.IntN(5) == 0 || !v.CanSet() {
		return
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.UnixMicro(random.Int64N(4e15)).UTC()))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(`{"a":[1,"b"]}`))
	case kind == reflect.String:
		v.SetString([]string{"plain", "nul\x00 \"quoted\" \\ <&>\n", "数据 😀 \u2028", "bad\xff"}[random.IntN(4)])
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(random.Int64() >> random.IntN(63))
	case v.CanFloat():
		v.SetFloat(random.NormFloat64() / 1e7)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(random, v.Elem(), depth+1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(random, v.Index(random.IntN(2)), depth+1)
	case kind == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(random, key, depth+1)
		fill(random, value, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(random, v.Field(i), depth+1)
		}
	}
}

func TestListsDecodeAsSingleRowsDo(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range []any{fold.State{}, deck.Event{}, deck.Task{}, episode.Record{}, ledger.Conversation{}} {
		for range 50 {
			kind := reflect.TypeOf(sample)
			value, quick, standard := reflect.New(kind), reflect.New(kind).Interface(), reflect.New(kind).Interface()
			fill(random, value.Elem(), 0)
			text, err := encode(value.Interface())
			check(t, err, listed{quick}.Scan(text), document{standard}.Scan(text))
			if !reflect.DeepEqual(quick, standard) {
				t.Fatalf("%s\nis listed as %+v\nand read as   %+v", text, quick, standard)
			}
		}
	}
}
