package access

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
)

func init() {
	passwordRounds = 10
	_ = flag.Set("rapid.seed", "1")
}

type memory struct {
	mu       sync.Mutex
	devices  map[string]deck.Device
	password Password
	writes   int
	failure  error
}

func (m *memory) Devices(context.Context) (map[string]deck.Device, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.devices), nil
}

func (m *memory) ChangeDevices(_ context.Context, put map[string]deck.Device, remove []string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return m.failure
	}
	m.writes++
	for _, device := range put {
		remove = append(remove, device.ID)
	}
	maps.DeleteFunc(m.devices, func(_ string, d deck.Device) bool { return slices.Contains(remove, d.ID) })
	maps.Copy(m.devices, put)
	return nil
}

func (m *memory) Password(context.Context) (Password, error) { return m.password, nil }

func (m *memory) SetPassword(_ context.Context, password Password) error {
	m.password = password
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func code[T any](_ T, err error) deck.Code {
	if err == nil {
		return "ok"
	}
	return deck.CodeOf(err)
}

type fixture struct {
	*Gate
	*testing.T
	stored *memory
	ctx    context.Context
}

// inBubble runs a test on a clock that moves only when it sleeps.
func inBubble(t *testing.T, test func(fixture)) {
	synctest.Test(t, func(t *testing.T) {
		stored := &memory{devices: map[string]deck.Device{}}
		test(fixture{must(Open(t.Context(), stored)), t, stored, t.Context()})
	})
}

func (f fixture) want(what string, got, want any) {
	f.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f fixture) token(name string, scope deck.Scope) (Grant, string) {
	token := must(f.Admit(f.ctx, Owner, deck.Device{Name: name, Kind: deck.TokenDevice, Scope: scope})).Token
	return must(f.Authenticate(token, "::1")), token
}

func (f fixture) browser(by Grant, name string, scope deck.Scope) Grant {
	application := f.Apply(Stranger{name, "192.0.2.1"}, "")
	must(f.AdmitApplicant(f.ctx, by, application.Code, "", scope))
	return must(f.Authenticate(application.Token, "192.0.2.1"))
}

// afterRestart lists the stored devices as "name scope", without the random end of a name.
func (f fixture) afterRestart() (listed []string) {
	for _, device := range must(Open(f.ctx, f.stored)).Devices() {
		name, _, _ := strings.Cut(device.Name, "-")
		listed = append(listed, name+" "+string(device.Scope))
	}
	slices.Sort(listed)
	return listed
}

// atOnce counts the outcomes of n calls that run together.
func atOnce(n int, call func(i int) string) map[string]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	outcomes := map[string]int{}
	for i := range n {
		all.Go(func() {
			outcome := call(i)
			mu.Lock()
			defer mu.Unlock()
			outcomes[outcome]++
		})
	}
	all.Wait()
	return outcomes
}

func wrongFor(pairings ...deck.Pairing) string {
	for n := 0; ; n++ {
		if guess := fmt.Sprintf("%06d", n); !slices.ContainsFunc(pairings, func(p deck.Pairing) bool { return p.Code == guess }) {
			return guess
		}
	}
}

var phone = Stranger{"iPhone Safari", "192.0.2.7"}

func TestAPairingAdmitsOneDeviceWithinTwoMinutes(t *testing.T) {
	inBubble(t, func(f fixture) {
		used, late := must(f.OpenPairing(Owner, deck.PairingTerms{})), must(f.OpenPairing(Owner, deck.PairingTerms{}))
		time.Sleep(119 * time.Second)
		paired := must(f.Pair(f.ctx, " "+used.Code[:3]+" "+used.Code[3:], phone))
		f.want("the device", []any{paired.Name[:14], paired.Scope, paired.AdmittedBy}, "[iPhone-Safari- act owner]")
		f.want("a second use", code(f.Pair(f.ctx, used.Code, phone)), deck.Unauthorized)
		f.want("the other's end", must(f.WatchPairing(f.ctx, late.ID, 1)).State, deck.PairingExpired)
		f.want("its time", time.Until(late.ExpiresAt), "0s")
		f.want("a late use", code(f.Pair(f.ctx, late.Code, phone)), deck.Unauthorized)
		time.Sleep(2 * pairingMemory)
		f.want("long after", code(f.WatchPairing(f.ctx, late.ID, 0)), deck.NotFound)
	})
}

func TestGuessesAtOnceGetNoMoreTriesOrPlaces(t *testing.T) {
	inBubble(t, func(f fixture) {
		three := must(f.OpenPairing(Owner, deck.PairingTerms{Devices: 3, Name: "reader"}))
		f.want("right codes", atOnce(50, func(int) string { return string(code(f.Pair(f.ctx, three.Code, phone))) }), "map[ok:3 unauthorized:47]")
		f.want("their names", f.afterRestart(), "[reader act reader act reader act]")

		one, other := must(f.OpenPairing(Owner, deck.PairingTerms{})), must(f.OpenPairing(Owner, deck.PairingTerms{}))
		f.want("a slip that costs no try", code(f.Pair(f.ctx, "12345", phone)), deck.Invalid)
		f.want("guesses that were checked", atOnce(50, func(i int) string {
			_, err := f.Pair(f.ctx, wrongFor(one, other), Stranger{Address: fmt.Sprint("192.0.2.", i)})
			return fmt.Sprint(errors.Is(err, ErrWrongCode))
		}), "map[false:45 true:5]")
		for _, p := range []deck.Pairing{one, other} {
			f.want("the state", must(f.WatchPairing(f.ctx, p.ID, 0)).State, deck.PairingGuessed)
			f.want("the right code", code(f.Pair(f.ctx, p.Code, phone)), deck.Unauthorized)
		}
	})
}

func TestOnlyTheBrowserThatShowsACodeGetsIn(t *testing.T) {
	inBubble(t, func(f fixture) {
		application := f.Apply(phone, "")
		f.want("before", code(f.Authenticate(application.Token, "")), deck.Unauthorized)
		f.want("after a reload", f.Apply(phone, application.Token), application)
		waited := make(chan bool)
		go func() { waited <- must(f.AwaitAdmission(f.ctx, application.Token)) }()
		synctest.Wait()
		typed := strings.NewReplacer("-", " ", "o", "0", "i", "1").Replace(strings.ToLower(application.Code))
		f.want("who asks", must(f.Applicant(typed)).Address, phone.Address)
		must(f.AdmitApplicant(f.ctx, Owner, typed, "mine", ""))
		f.want("the wait", <-waited, true)
		f.want("after", must(f.Authenticate(application.Token, "")).Name, "mine")
		f.want("a reply that was lost", f.Apply(phone, application.Token).Admitted, true)
		f.want("the code as a token", code(f.AwaitAdmission(f.ctx, application.Code)), deck.NotFound)
		f.want("the code again", code(f.AdmitApplicant(f.ctx, Owner, typed, "", "")), deck.NotFound)

		stale := f.Apply(phone, "")
		f.want("nobody admits", code(f.AwaitAdmission(f.ctx, stale.Token)), deck.NotFound)
		f.want("its time", time.Until(stale.ExpiresAt), "0s")
		f.want("too late", code(f.AdmitApplicant(f.ctx, Owner, stale.Code, "", "")), deck.NotFound)
	})
}

func TestAFloodOfApplicantsPushesOutOnlyItsOwn(t *testing.T) {
	inBubble(t, func(f fixture) {
		before := f.Apply(phone, "")
		var during deck.Application
		for i := range 3 * maxApplicants {
			if f.Apply(Stranger{Address: fmt.Sprintf("2001:db8::%x", i)}, ""); i == maxApplicants+1 {
				during = f.Apply(phone, "")
			}
		}
		f.want("kept", []any{code(f.Applicant(before.Code)), code(f.Applicant(during.Code))}, "[ok ok]")
		f.want("waiting, and written", []int{len(f.applicants.waiting), f.stored.writes}, []int{maxApplicants, 0})
	})
}

func TestADeviceGrantsNoMoreThanItHas(t *testing.T) {
	inBubble(t, func(f fixture) {
		ladder := []deck.Scope{deck.ScopeView, deck.ScopeAnswer, deck.ScopeAct, deck.ScopeAdmin}
		for has, scope := range ladder {
			by, _ := f.token(string(scope), scope)
			for asks, asked := range ladder {
				want := map[bool]deck.Code{true: "ok", false: deck.Forbidden}[asks <= has]
				f.want(fmt.Sprint(scope, " grants ", asked), code(f.AdmitApplicant(f.ctx, by, f.Apply(phone, "").Code, "", asked)), want)
			}
			f.want("the default", f.browser(by, "", "").Scope, ladder[min(has, 2)])
		}
		viewer, _ := f.token("viewer", deck.ScopeView)
		for len(f.Devices()) < crowd {
			f.browser(viewer, "", "")
		}
		f.want("past the limit", code(f.AdmitApplicant(f.ctx, viewer, f.Apply(phone, "").Code, "", "")), deck.Forbidden)
		must(f.SetPassword(f.ctx, Owner, "known to all", deck.ScopeView))
		f.want("by the password", code(f.RedeemPassword(f.ctx, "known to all", phone)), deck.Forbidden)
		f.want("the owner", code(f.AdmitApplicant(f.ctx, Owner, f.Apply(phone, "").Code, "", "")), "ok")
	})
}

func TestWhatADeviceLetInGoesWithIt(t *testing.T) {
	inBubble(t, func(f fixture) {
		var told []string
		f.OnRevoke(func(d deck.Device) { told = append(told, d.ID) })
		f.token("apart", deck.ScopeAct)
		top, _ := f.token("top", deck.ScopeAdmin)
		child := f.browser(top, "child", deck.ScopeAct)
		grandchild := f.browser(child, "grandchild", deck.ScopeAct)
		viewer := f.browser(grandchild, "viewer", deck.ScopeView)

		must(f.SetScope(f.ctx, Owner, "top", deck.ScopeAnswer))
		f.want("narrowed", f.afterRestart(), "[apart act child answer grandchild answer top answer viewer view]")
		f.want("whose streams end", []bool{grandchild.Err() != nil, viewer.Err() != nil}, "[true false]")
		must(f.SetScope(f.ctx, Owner, "top", deck.ScopeAdmin))
		must(f.Revoke(f.ctx, Owner, child.Name, true))
		f.want("widened, and one gone", f.afterRestart(), "[apart act grandchild answer top admin viewer view]")
		must(f.Revoke(f.ctx, Owner, "TOP", false))
		f.want("revoked", f.afterRestart(), "[apart act]")
		f.want("told", told, []string{child.Device, top.Device, grandchild.Device, viewer.Device})
	})
}

func TestNothingThatAGrantBeganOutlivesIt(t *testing.T) {
	for name, end := range map[string]func(fixture){
		"revoke": func(f fixture) { must(f.Revoke(f.ctx, Owner, "t", true)) },
		"rotate": func(f fixture) { must(f.Rotate(f.ctx, Owner, "t", false)) },
		"narrow": func(f fixture) { must(f.SetScope(f.ctx, Owner, "t", deck.ScopeAct)) },
	} {
		inBubble(t, func(f fixture) {
			grant, token := f.token("t", deck.ScopeAdmin)
			ticket, pairing := must(f.CreateTicket(grant)), must(f.OpenPairing(grant, deck.PairingTerms{}))
			login, _, _ := f.CreateLogin(Invitation{By: grant, Scope: deck.ScopeView})
			end(f)
			f.want(name, []any{
				code(f.RedeemTicket(ticket)), code(f.Pair(f.ctx, pairing.Code, phone)), code(f.RedeemLogin(f.ctx, login, phone, nil)),
				code(f.AdmitApplicant(f.ctx, grant, f.Apply(phone, "").Code, "", deck.ScopeView)),
			}, "[unauthorized unauthorized forbidden forbidden]")
			f.want(name+" and then the calls that were under way", []any{
				code(f.SetScope(f.ctx, grant, "t", deck.ScopeAdmin)), code(f.Rotate(f.ctx, grant, "t", false)), code(f.Revoke(f.ctx, grant, "t", true)),
				code(f.SetPassword(f.ctx, grant, "a way back in", deck.ScopeAdmin)), code(0, f.RemovePassword(f.ctx, grant)),
			}, "[forbidden forbidden forbidden forbidden forbidden]")
			f.want(name+" keeps the token", must(Open(f.ctx, f.stored)).Knows(token), name == "narrow")
		})
	}
}

func TestAPasswordAndWhatCameByItGoWithTheDeviceThatSetIt(t *testing.T) {
	const password = "a way back in"
	for name, c := range map[string]struct {
		change func(fixture)
		want   string
	}{
		"revoke": {func(f fixture) { must(f.Revoke(f.ctx, Owner, "top", false)) }, "[] "},
		"rotate": {func(f fixture) { must(f.Rotate(f.ctx, Owner, "top", false)) }, "[top admin] "},
		"narrow": {func(f fixture) { must(f.SetScope(f.ctx, Owner, "top", deck.ScopeView)) }, "[iPhone view setter view top view] view"},
		"keep":   {func(f fixture) { must(f.Rotate(f.ctx, Owner, "top", true)) }, "[iPhone act setter admin top admin] act"},
		"leave":  {func(f fixture) { must(f.Revoke(f.ctx, Owner, "setter", true)) }, "[iPhone act top admin] act"},
		"leave, then revoke": {func(f fixture) {
			must(f.Revoke(f.ctx, Owner, "setter", true))
			must(f.Revoke(f.ctx, Owner, "top", false))
		}, "[] "},
	} {
		inBubble(t, func(f fixture) {
			top, _ := f.token("top", deck.ScopeAdmin)
			setter := must(f.Admit(f.ctx, top, deck.Device{Name: "setter", Scope: deck.ScopeAdmin}))
			must(f.SetPassword(f.ctx, must(f.Authenticate(setter.Token, "")), password, ""))
			must(f.RedeemPassword(f.ctx, password, phone))
			c.change(f)
			left := f.afterRestart()
			again, _ := must(Open(f.ctx, f.stored)).RedeemPassword(f.ctx, password, phone)
			f.want(name, fmt.Sprint(left, " ", again.Scope), c.want)
		})
	}
}

func TestRevokingADeviceThatSignedOutNamesWhatItLeft(t *testing.T) {
	inBubble(t, func(f fixture) {
		stolen, _ := f.token("stolen", deck.ScopeView)
		left := f.browser(stolen, "left", "")
		must(f.Revoke(f.ctx, stolen, stolen.Device, true))
		_, err := f.Revoke(f.ctx, Owner, "stolen", false)
		f.want("the refusal", err, `no device has the id or name "stolen", but it admitted `+left.Name)
	})
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	inBubble(t, func(f fixture) {
		grant, token := f.token("t", deck.ScopeAdmin)
		pairing := must(f.OpenPairing(Owner, deck.PairingTerms{}))
		f.stored.failure = errors.New("the disk is full")
		f.want("outcomes", []any{code(f.Rotate(f.ctx, Owner, "t", false)), code(f.Revoke(f.ctx, Owner, "t", false)), code(f.Pair(f.ctx, pairing.Code, phone))}, "[internal internal internal]")
		f.stored.failure = nil
		f.want("afterwards", []any{grant.Err(), f.Knows(token), code(f.Pair(f.ctx, pairing.Code, phone))}, "[<nil> true ok]")
	})
}

func TestThePasswordIsLimitedByAddressAndInAll(t *testing.T) {
	inBubble(t, func(f fixture) {
		const composed, decomposed = "cr\u00e8me de la cr\u00e8me", "cre\u0300me de la cre\u0300me"
		try := func(text string, host int) deck.Code {
			return code(f.RedeemPassword(f.ctx, text, Stranger{Address: fmt.Sprint("192.0.2.", host)}))
		}
		f.want("without one", try("", 1), deck.Unauthorized)
		f.want("a short one", code(f.SetPassword(f.ctx, Owner, "too short", "")), deck.Invalid)
		must(f.SetPassword(f.ctx, Owner, composed, deck.ScopeAnswer))

		recorded := 0
		for range guessesBySource {
			if _, err := f.RedeemPassword(f.ctx, "wrong", phone); errors.Is(err, ErrWrongPassword) {
				recorded++
			}
		}
		f.want("worth recording", recorded, 1)
		f.want("from one address", atOnce(20, func(int) string { return string(try("wrong", 1)) }), "map[too_many:15 unauthorized:5]")
		f.want("the right one from there", try(composed, 1), deck.TooMany)
		for range guessesBySource + 1 {
			f.want("from another", try(decomposed, 2), "ok")
		}
		f.want("from many", atOnce(60, func(i int) string { return string(try("wrong", 10+i)) }), "map[too_many:20 unauthorized:40]")
		time.Sleep(guessPeriod)
		device := must(f.RedeemPassword(f.ctx, composed, phone))
		f.want("later", []any{device.Scope, device.AdmittedBy}, "[answer password]")
		f.want("after a restart", code(must(Open(f.ctx, f.stored)).RedeemPassword(f.ctx, composed, phone)), "ok")
		f.want("removing", f.RemovePassword(f.ctx, Owner), nil)
		f.want("removed", try(composed, 3), deck.Unauthorized)
	})
}

func TestLastSeenIsStoredNowAndThen(t *testing.T) {
	inBubble(t, func(f fixture) {
		ctx, stop := context.WithCancel(f.ctx)
		go func() { _ = f.Serve(ctx) }()
		_, token := f.token("t", deck.ScopeView)
		for range 100 {
			time.Sleep(time.Second)
			must(f.Authenticate(token, "192.0.2.1"))
		}
		time.Sleep(24 * time.Hour)
		synctest.Wait()
		f.want("writes, with that of the admission", f.stored.writes, 2)
		must(f.Authenticate(token, "192.0.2.9"))
		stop()
		synctest.Wait()
		stored := must(Open(f.ctx, f.stored)).Devices()[0]
		f.want("after a stop", []any{time.Since(stored.LastSeen), stored.Address}, "[0s 192.0.2.9]")
	})
}

func TestNoNamePassesForAnother(t *testing.T) {
	inBubble(t, func(f fixture) {
		taken, _ := f.token("desk lamp", deck.ScopeView)
		for _, name := range []string{"", "Owner", "owner (always)", "оwner", "rule r7", "budget day", "watchdog", deck.InsideAgent, "desk  lamp", "a\x1b[2J"} {
			f.want(name, code(f.Admit(f.ctx, Owner, deck.Device{Name: name, Scope: deck.ScopeView})), deck.Invalid)
		}
		for _, name := range []string{"Desk Lamp", taken.Device} {
			f.want(name, code(f.Admit(f.ctx, Owner, deck.Device{Name: name, Scope: deck.ScopeView})), deck.Conflict)
		}
		chosen := must(f.AdmitApplicant(f.ctx, taken, f.Apply(phone, "").Code, "owner", ""))
		f.want("a name from no admin", chosen.Name, "browser-owner-"+chosen.ID[1:5])
	})
	word := regexp.MustCompile(`^[A-Za-z0-9]+(-[A-Za-z0-9]+)*$`)
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom(reserved))).Draw(t, "pieces")
		name := plainName(strings.Join(pieces, ""))
		if !word.MatchString(name) || len(name) > maxClaimedName || slices.Contains(reserved, strings.ToLower(strings.Split(name, "-")[0])) {
			t.Fatalf("got %q", name)
		}
	})
}
