package reach

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/ipv4"

	"deckd/bench/lab"
)

func TestMDNSIsOptInAndTellsOnlyANameAndAPort(t *testing.T) {
	l := lab.New(t)
	plug(l, "lan0", "192.168.7.20/24")
	link, err := net.InterfaceByName("lan0")
	l.Must(err)
	group := &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}
	neighbour, err := net.ListenMulticastUDP("udp4", link, group)
	l.Must(err)
	defer neighbour.Close()
	asker, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(192, 168, 7, 20)})
	l.Must(err)
	defer asker.Close()
	l.Must(ipv4.NewPacketConn(asker).SetMulticastInterface(link))
	ask := func(name string) {
		question := dnsmessage.Question{Name: dnsmessage.MustNewName(name), Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET}
		packet, err := (&dnsmessage.Message{Header: dnsmessage.Header{ID: 7}, Questions: []dnsmessage.Question{question}}).Pack()
		l.Must(err)
		_, err = asker.WriteToUDP(packet, group)
		l.Must(err)
	}
	hear := func(socket *net.UDPConn) (message dnsmessage.Message) {
		packet := make([]byte, 9000)
		l.Must(socket.SetReadDeadline(time.Now().Add(lab.Patience)))
		size, err := socket.Read(packet)
		l.Must(err)
		l.Must(message.Unpack(packet[:size]))
		return message
	}

	deckd := l.Deckd()
	expose(l, "lan")
	if ask("marker.local."); hear(neighbour).Response {
		t.Fatal("deckd announced itself unasked")
	}
	trusted := l.Read(expose(l).CA.File)
	state := expose(l, "lan", "--mdns")
	name := strings.TrimSuffix(hostOf(state.URL), ":7421") + "."
	var told []string
	for _, record := range hear(neighbour).Answers {
		switch body := record.Body.(type) {
		case *dnsmessage.AResource:
			told = append(told, fmt.Sprint(record.Header.Name, body.A))
		case *dnsmessage.PTRResource:
			told = append(told, record.Header.Name.String())
		case *dnsmessage.SRVResource:
			told = append(told, fmt.Sprint(body.Target, body.Port))
		case *dnsmessage.TXTResource:
			told = append(told, body.TXT...)
		}
	}
	if got, want := strings.Join(told, "; "), name+" [192 168 7 20]; _deckd._tcp.local.; "+name+" 7421; scheme=https"; got != want {
		t.Errorf("deckd told %s, want %s", got, want)
	}
	_, err = asker.WriteToUDP([]byte("\x00\x07\x00\x00\xff\xffnot DNS"), group)
	l.Must(err)
	ask("printer.local.")
	ask(strings.ToUpper(name))
	if answer := hear(asker); answer.ID != 7 || len(answer.Answers) != 1 || answer.Answers[0].Header.Name.String() != name {
		t.Errorf("got %+v", answer)
	}
	phone := newDevice(l, trusted, "")
	phone.via = "192.168.7.20"
	phone.want(http.StatusOK, state.URL+"/v1/health", nil)

	l.Must(deckd.Stop())
	l.Must(neighbour.SetReadDeadline(time.Now().Add(lab.Patience)))
	for goodbye := false; !goodbye; {
		packet, message := make([]byte, 9000), dnsmessage.Message{}
		size, err := neighbour.Read(packet)
		l.Must(err)
		goodbye = message.Unpack(packet[:size]) == nil && message.Response && message.Answers[0].Header.TTL == 0
	}
	l.Deckd("--loopback")
	if ask("marker.local."); hear(neighbour).Response {
		t.Error("deckd announced itself under --loopback")
	}
	phone.wantFailure("refused", state.URL+"/v1/health")
}
