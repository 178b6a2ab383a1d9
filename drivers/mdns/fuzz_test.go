package mdns

import (
	"net/netip"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

func FuzzAReplyTellsOnlyTheRecords(f *testing.F) {
	all, err := recordsOf("deckd-a.local", netip.MustParseAddrPort("192.0.2.1:7421"))
	if err != nil {
		f.Fatal(err)
	}
	for _, name := range []string{"DECKD-a.local.", service, "other.local."} {
		packet, _ := (&dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(name), Type: dnsmessage.TypeA}}}).Pack()
		f.Add(packet)
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		if reply, asked := all.reply(packet); asked {
			sent, err := reply.Pack()
			if _, echoed := all.reply(sent); err != nil || len(sent) > 512 || echoed || len(reply.Answers)+len(reply.Additionals) != len(all) {
				t.Errorf("the reply is %v (%v)", reply, err)
			}
		}
	})
}
