package service

import (
	"bytes"
	"os"
	"slices"
	"strings"
)

// Postures are the settings of deckd that the service's definition can turn on.
var Postures = []string{"loopback", "local"}

func postureVariable(posture string) Variable {
	return Variable{Name: "DECKD_" + strings.ToUpper(posture), Value: "true"}
}

// Baked lists the postures that the installed service has.
func (s *Service) Baked() (postures []string) {
	content, _ := os.ReadFile(s.Path())
	for _, posture := range Postures {
		v := postureVariable(posture)
		if s.Installed() && (bytes.Contains(content, []byte(`"`+v.Name+"="+v.Value+`"`)) || bytes.Contains(content, []byte(plistEntry(v)))) {
			postures = append(postures, posture)
		}
	}
	return postures
}

// WithPostures turns postures on in an environment, whatever it said of them.
func WithPostures(env []Variable, postures []string) []Variable {
	for _, posture := range postures {
		v := postureVariable(posture)
		env = append(slices.DeleteFunc(slices.Clone(env), func(other Variable) bool { return other.Name == v.Name }), v)
	}
	return env
}
