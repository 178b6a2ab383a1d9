package store_test

import (
	"reflect"
	"testing"

	"deckd/actors/alert"
)

func TestTheRecordOfAlertsIsReplaced(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, s := t.Context(), must(b.open())
		defer s.Close()
		for i, record := range []alert.Record{{}, {PushKey: []byte{0, 255}}, {Channels: []alert.Channel{{ID: "c", Secret: "s"}}}} {
			if i > 0 {
				must(0, s.SetAlerts(ctx, record))
			}
			if got := must(s.Alerts(ctx)); !reflect.DeepEqual(got, record) {
				t.Errorf("got %+v, want %+v", got, record)
			}
		}
	})
}
