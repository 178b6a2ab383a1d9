package mdns

import (
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	service = "_deckd._tcp.local."
	// Lives are in seconds. A plain resolver hears no goodbye, so it gets a short one.
	recordLife = 120
	plainLife  = 10
	// cacheFlush, in a record's class, says that nobody else has records of that name.
	cacheFlush = 1 << 15
	typeNSEC   = dnsmessage.Type(47)
)

// records are all that deckd tells: a random name, an address and a port.
type records []dnsmessage.Resource

func recordsOf(name string, address netip.AddrPort) (records, error) {
	label, _, _ := strings.Cut(name, ".")
	host, err := dnsmessage.NewName(name + ".")
	if err != nil {
		return nil, err
	}
	instance, err := dnsmessage.NewName(label + "." + service)
	record := func(name dnsmessage.Name, kind dnsmessage.Type, body dnsmessage.ResourceBody) dnsmessage.Resource {
		return dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: name, Type: kind, Class: dnsmessage.ClassINET}, Body: body}
	}
	// NSEC says that the name has only an A record, or a phone would wait seconds for an AAAA.
	var onlyA []byte
	for part := range strings.SplitSeq(host.String(), ".") {
		onlyA = append(append(onlyA, byte(len(part))), part...) //nolint:gosec // A name has at most 255 bytes.
	}
	onlyA = append(onlyA, 0, 1, 0x80>>dnsmessage.TypeA)
	return records{
		record(host, dnsmessage.TypeA, &dnsmessage.AResource{A: address.Addr().As4()}),
		record(host, typeNSEC, &dnsmessage.UnknownResource{Type: typeNSEC, Data: onlyA}),
		record(dnsmessage.MustNewName(service), dnsmessage.TypePTR, &dnsmessage.PTRResource{PTR: instance}),
		record(instance, dnsmessage.TypeSRV, &dnsmessage.SRVResource{Target: host, Port: address.Port()}),
		record(instance, dnsmessage.TypeTXT, &dnsmessage.TXTResource{TXT: []string{"scheme=https"}}),
	}, err
}

func (all records) announcement(life uint32) dnsmessage.Message {
	message := dnsmessage.Message{Header: dnsmessage.Header{Response: true, Authoritative: true}}
	for _, record := range all {
		if record.Header.TTL = life; record.Header.Type != dnsmessage.TypePTR {
			record.Header.Class |= cacheFlush
		}
		if record.Header.Type == typeNSEC {
			message.Additionals = append(message.Additionals, record)
		} else {
			message.Answers = append(message.Answers, record)
		}
	}
	return message
}

// reply reports whether a packet asks about one of the names, and gives what a plain resolver is told then.
func (all records) reply(packet []byte) (reply dnsmessage.Message, asked bool) {
	var parser dnsmessage.Parser
	header, err := parser.Start(packet)
	if err != nil || header.Response || header.OpCode != 0 {
		return reply, false
	}
	for {
		question, err := parser.Question()
		if err != nil {
			return reply, false
		}
		named := func(record dnsmessage.Resource) bool {
			return strings.EqualFold(record.Header.Name.String(), question.Name.String())
		}
		if !slices.ContainsFunc(all, named) {
			continue
		}
		reply.Header, reply.Questions = dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true}, []dnsmessage.Question{question}
		for _, record := range all {
			if record.Header.TTL = plainLife; named(record) && (question.Type == record.Header.Type || question.Type == dnsmessage.TypeALL) {
				reply.Answers = append(reply.Answers, record)
			} else {
				reply.Additionals = append(reply.Additionals, record)
			}
		}
		return reply, true
	}
}
