package task

import "strings"

// lastLine splits a reply at its last line, and takes the Markdown off that line's label.
func lastLine(reply string) (before, label, rest string) {
	reply = strings.TrimSpace(reply)
	start := strings.LastIndexByte(reply, '\n') + 1
	label, rest, _ = strings.Cut(reply[start:], ":")
	return strings.TrimSpace(reply[:start]), bare(label), rest
}

// bare leaves a quote's mark on, since a quoted verdict is somebody else's.
func bare(text string) string { return strings.ToLower(strings.Trim(text, " \t\r*_`#.!")) }

// verdict reads only a reply's last line, so that nothing which the reviewer quotes can count.
func verdict(reply string) (approved bool, notes string, given bool) {
	notes, label, word := lastLine(reply)
	word = bare(word)
	approved = word == "approve" || word == "approved"
	given = label == "verdict" && (approved || word == "reject" || word == "rejected")
	return approved && given, notes, given
}

func reportedBlock(reply string) string {
	if _, label, reason := lastLine(reply); label == "blocked" {
		return strings.Trim(reason, " \t*_")
	}
	return ""
}
