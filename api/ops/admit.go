package ops

import "deckd/actors/deck"

// Revocation names a device to revoke, or a token to rotate.
type Revocation struct {
	DeviceRef
	KeepAdmitted bool `json:"-" query:"keep_admitted" doc:"Keep the devices that it let in, and a password that it set."`
}

// NewScope is a device's scope from now on.
type NewScope struct {
	DeviceRef
	Scope deck.Scope `json:"scope"`
}

// PairingRef names a pairing.
type PairingRef struct {
	ID string `json:"-" path:"id"`
}

// PairingWatch waits for news of a pairing.
type PairingWatch struct {
	PairingRef
	Known int `json:"-" query:"known" doc:"How many attempts the caller has seen."`
}

// Newcomer is a device without a credential.
type Newcomer struct {
	Name string `json:"name,omitempty" doc:"What it is, such as iPhone Safari. deckd makes the device's name from it."`
}

// PairingCode redeems a pairing.
type PairingCode struct {
	Newcomer
	Code string `json:"code" doc:"Six digits."`
}

// NewApplication asks for a code to show.
type NewApplication struct {
	Newcomer
	Token string `json:"token,omitempty" doc:"That of an earlier application, to go on with it if it has not expired."`
}

// ApplicantRef names a waiting browser.
type ApplicantRef struct {
	Code string `json:"-" path:"id" doc:"The code that it shows."`
}

// ApplicantTerms admit a waiting browser.
type ApplicantTerms struct {
	ApplicantRef
	Name  string     `json:"name,omitempty"`
	Scope deck.Scope `json:"scope,omitempty" doc:"act by default, or the caller's own if that is less."`
}

// ApplicantToken proves that the caller is the applicant.
type ApplicantToken struct {
	Token string `json:"token"`
}

// NewPassword sets the password.
type NewPassword struct {
	Password string     `json:"password" doc:"At least 10 characters."`
	Scope    deck.Scope `json:"scope,omitempty" doc:"What it grants; act by default."`
}

// PasswordGuess redeems the password.
type PasswordGuess struct {
	Newcomer
	Password string `json:"password"`
}

// The operations that let devices in and change what they may do.
var (
	SetDeviceScope = declare[NewScope, deck.DeviceChange](Spec{
		Name: "setDeviceScope", Route: "POST /v1/devices/{id}/scope", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Change a device's scope and close its streams. Those that it let in are narrowed with it.",
	})
	RotateToken = declare[Revocation, deck.Rotation](Spec{
		Name: "rotateToken", Route: "POST /v1/devices/{id}/rotate", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Replace a token's secret. The old one, its streams and the devices that it let in end at once.",
	})

	OpenPairing = declare[deck.PairingTerms, deck.Pairing](Spec{
		Name: "openPairing", Route: "POST /v1/pairings", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Make a six-digit code that admits devices until its time is up or five wrong codes have come.",
	})
	WatchPairing = declare[PairingWatch, deck.Pairing](Spec{
		Name: "watchPairing", Route: "GET /v1/pairings/{id}", Scope: deck.ScopeAdmin, Patient: true,
		Doc: "Show a pairing once it has a new attempt or has ended, or else after 20 seconds.",
	})
	ClosePairing = declare[PairingRef, deck.Pairing](Spec{
		Name: "closePairing", Route: "DELETE /v1/pairings/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "End a pairing early.",
	})
	Pair = declare[PairingCode, deck.Credential](Spec{
		Name: "pair", Route: "POST /v1/pair", Audited: true,
		Doc: "Trade a pairing code for a bearer token.",
	})

	Apply = declare[NewApplication, deck.Application](Spec{
		Name: "apply", Route: "POST /v1/applications",
		Doc: "Get a code to show, and a token that works once someone admits that code within 10 minutes.",
	})
	AwaitAdmission = declare[ApplicantToken, deck.Admission](Spec{
		Name: "awaitAdmission", Route: "POST /v1/applications/await", Patient: true,
		Doc: "Wait up to 20 seconds for an application's token to work; 404 once it has expired.",
	})
	GetApplicant = declare[ApplicantRef, deck.Applicant](Spec{
		Name: "getApplicant", Route: "GET /v1/applicants/{id}", Scope: deck.ScopeView,
		Doc: "Say what shows a code, and from where.",
	})
	AdmitDevice = declare[ApplicantTerms, deck.Device](Spec{
		Name: "admitDevice", Route: "POST /v1/applicants/{id}/admit", Scope: deck.ScopeView, Audited: true,
		Doc: "Let in the browser that shows a code, with no more than the caller's own scope.",
	})

	GetPassword = declare[None, deck.PasswordStatus](Spec{
		Name: "getPassword", Route: "GET /v1/password", Scope: deck.ScopeAdmin,
		Doc: "Say whether there is a password, and what it grants.",
	})
	SetPassword = declare[NewPassword, deck.PasswordStatus](Spec{
		Name: "setPassword", Route: "POST /v1/password", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Set or replace the password that admits a browser.",
	})
	RemovePassword = declare[None, deck.PasswordStatus](Spec{
		Name: "removePassword", Route: "DELETE /v1/password", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Remove the password. The devices that came by it stay.",
	})
	RedeemPassword = declare[PasswordGuess, deck.Credential](Spec{
		Name: "redeemPassword", Route: "POST /v1/password/redeem", Audited: true,
		Doc: "Trade the password for a bearer token; 429 after too many wrong ones.",
	})
)
