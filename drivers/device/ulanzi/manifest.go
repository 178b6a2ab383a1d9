package ulanzi

import (
	_ "embed"

	"deckd/actors/device/keys"
)

// StarterName is the file of Starter in the package. Studio runs only JavaScript.
const StarterName = "start.js"

// Starter runs the program beside it.
//
//go:embed start.js
var Starter []byte

// Documents returns the package's JSON files by name. They name the pictures in icons/.
func Documents(version string) map[string]any {
	var actions []object
	for _, action := range keys.Actions() {
		role := string(action.Role)
		actions = append(actions, object{
			"UUID": UUID + "." + role, "Name": action.Name, "Tooltip": action.Tip, "Icon": "icons/action@2x.png",
			"States":      []object{{"Name": action.Name, "Image": "icons/" + role + "@2x.png"}},
			"Controllers": []string{"Keypad"}, "SupportedInMultiActions": false, "SupportedInKeyLogicActions": false, "DisableAutomaticStates": true,
		})
	}
	return map[string]any{
		"manifest.json": object{
			"UUID": UUID, "Name": "deckd", "Category": "deckd", "Author": "deckd", "Version": version,
			"Description": "See which coding agents need you, and answer them.",
			"Icon":        "icons/plugin.png", "CategoryIcon": "icons/category@2x.png", "Type": "JavaScript", "CodePath": StarterName,
			"OS":      []object{{"Platform": "mac", "MinimumVersion": "12"}, {"Platform": "windows", "MinimumVersion": "10"}},
			"Actions": actions,
		},
		// Without it, a package.json in a folder above could make the starter a module.
		"package.json": object{"type": "commonjs"},
	}
}
