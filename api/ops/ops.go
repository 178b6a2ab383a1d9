// Package ops is the one table of deckd's operations. The server's routes, the Go client,
// the OpenAPI document and the page's types all derive from it.
package ops

import (
	"reflect"
	"strings"

	"deckd/actors/deck"
)

// IdempotencyHeader carries a command's key.
const IdempotencyHeader = "Idempotency-Key"

// AgentHeader makes a caller on the Unix socket count as an agent, even outside any session.
const AgentHeader = "Deckd-As-Agent"

// Spec declares an operation.
type Spec struct {
	Name  string
	Route string // method and path
	Doc   string
	// Scope is what a caller needs; empty means no credential.
	Scope deck.Scope
	Agent bool // a process inside an agent's session may call it
	// Roles are those that may call it although it is not open to every agent, and which its handler is told.
	Roles     []deck.DutyRole
	OnlyRoles bool // nobody else may, whatever their scope
	Tool      bool // it is an MCP tool for whoever may call it, as is each that has Roles
	Hub       bool // a hub may call it on a worker
	Audited   bool
	Patient   bool // it may take as long as its caller waits
	WebSocket bool

	Method, Path string
	In, Out      reflect.Type
	Params       []Param
	HasBody      bool
}

// Place is where in a request a parameter travels.
type Place string

// The places, which are also the struct tags that put a field there.
const (
	InPath  Place = "path"
	InQuery Place = "query"
	InBody  Place = "body" // the field is the whole body
)

// Param is an input field that is not a member of the JSON body.
type Param struct {
	Name  string
	Place Place
	Field reflect.StructField
}

// Op is an operation with its input and output types.
type Op[In, Out any] struct{ *Spec }

var table []*Spec

// All lists every operation.
func All() []*Spec { return table }

func declare[In, Out any](spec Spec) Op[In, Out] {
	spec.Method, spec.Path, _ = strings.Cut(spec.Route, " ")
	spec.In, spec.Out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	for _, field := range reflect.VisibleFields(spec.In) {
		for _, place := range []Place{InPath, InQuery, InBody} {
			if name, ok := field.Tag.Lookup(string(place)); ok {
				spec.Params = append(spec.Params, Param{name, place, field})
			}
		}
		spec.HasBody = spec.HasBody || !field.Anonymous && field.Tag.Get("json") != "-"
	}
	table = append(table, &spec)
	return Op[In, Out]{&spec}
}
