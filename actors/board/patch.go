package board

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// sessionFields are the JSON names of deck.Session's fields, by index.
var sessionFields = func() []string {
	var names []string
	for field := range reflect.TypeFor[deck.Session]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}()

// sessionPatch holds the fields that differ, or is nil if none does.
func sessionPatch(seq int64, before, after *deck.SessionDetail) []byte {
	patch := patchHead(seq, deck.SessionPatch)
	if before == nil {
		return join(patch, after.Session)
	}
	patch = append(append(patch, `,"id":`...), encode(after.ID)...)
	unchanged := len(patch)
	old, now := reflect.ValueOf(&before.Session).Elem(), reflect.ValueOf(&after.Session).Elem()
	for i, name := range sessionFields {
		if !equal(old.Field(i), now.Field(i)) {
			patch = append(append(append(patch, `,"`...), name...), `":`...)
			patch = append(patch, encode(now.Field(i).Addr().Interface())...)
		}
	}
	if len(patch) == unchanged {
		return nil
	}
	return append(patch, '}')
}

func equal(a, b reflect.Value) bool {
	if a.Kind() != reflect.Slice {
		return a.Equal(b)
	}
	same := a.Len() == b.Len()
	for i := 0; same && i < a.Len(); i++ {
		same = a.Index(i).Equal(b.Index(i))
	}
	return same
}

func requestPatch(seq int64, request deck.Request) []byte {
	return join(patchHead(seq, deck.RequestPatch), request.Brief())
}

func closedPatch(seq int64, request deck.Request) []byte {
	return join(patchHead(seq, deck.RequestClosedPatch), map[string]any{
		"id": request.ID, "session": request.Session, "status": request.Status, "by": request.By,
	})
}

func patchHead(seq int64, kind deck.PatchType) []byte {
	head := strconv.AppendInt(append(make([]byte, 0, 256), `{"seq":`...), seq, 10)
	return append(append(append(head, `,"type":"`...), kind...), '"')
}

// join continues an open JSON object with the members of another.
func join(head []byte, object any) []byte {
	return append(append(head, ','), encode(object)[1:]...)
}

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // The board holds only plain data with times that ingest has checked.
	}
	return encoded
}
