package streamdeck

import (
	"deckd/actors/deck"
	"deckd/actors/device/keys"
)

// Documents returns the package's JSON files by name. They name the programs and the pictures in icons/. A version has three numbers.
func Documents(version string) map[string]any {
	const layout = "strip.json"
	var actions []object
	for _, action := range keys.Actions() {
		role := string(action.Role)
		entry := object{
			"UUID": UUID + "." + role, "Name": action.Name, "Tooltip": action.Tip, "Icon": "icons/action",
			"States": []object{{"Image": "icons/" + role, "ShowTitle": false}}, "Controllers": []string{"Keypad"},
			// A title would cover the request, and a macro would press what nobody has read.
			"UserTitleEnabled": false, "SupportedInMultiActions": false,
		}
		if keys.Turns(action.Role) {
			next := "Next figure"
			if action.Role == deck.RequestKey {
				next = "Next request"
			}
			entry["Controllers"] = []string{"Keypad", "Encoder"}
			entry["Encoder"] = object{"layout": layout, "TriggerDescription": object{"Rotate": next, "Push": next, "Touch": next}}
		}
		actions = append(actions, entry)
	}
	return map[string]any{
		"manifest.json": object{
			"UUID": UUID, "Name": "deckd", "Category": "deckd", "Author": "deckd", "Version": version + ".0",
			"Description": "See which coding agents need you, and answer them.",
			"Icon":        "icons/plugin", "CategoryIcon": "icons/category",
			"CodePath": "deckkeys", "CodePathMac": "deckkeys", "CodePathWin": "deckkeys.exe",
			"SDKVersion": 2, "Software": object{"MinimumVersion": "6.5"},
			"OS":      []object{{"Platform": "mac", "MinimumVersion": "12"}, {"Platform": "windows", "MinimumVersion": "10"}},
			"Actions": actions,
		},
		layout: object{"id": UUID + ".strip", "items": []object{{"key": stripItem, "type": "pixmap", "rect": []int{0, 0, keys.StripWidth, keys.StripHeight}}}},
	}
}
