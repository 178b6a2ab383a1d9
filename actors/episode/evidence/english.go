package evidence

import (
	"slices"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

// This file holds all that depends on English. Its phrases are only ever matched: no text gives an order.

// sentence is lower-case words with a space around each, and without apostrophes.
type sentence string

// sentences leaves out code and quotations, which are not the writer's own words.
func sentences(text string, limit int) (list []sentence) {
	var words strings.Builder
	spaced := true
	end := func(mark string) {
		if words.Len() > 0 {
			list = append(list, sentence(" "+strings.TrimSpace(words.String())+mark+" "))
		}
		words.Reset()
		spaced = true
	}
	fenced := false
	for line := range strings.Lines(deck.ClipMiddle(text, limit)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if fenced || startsAny(line, ">", "```") {
			continue
		}
		quoted := false
		for i, r := range line {
			switch {
			case r == '`' || r == '"' || r == '“' || r == '”':
				quoted = !quoted
			case quoted || r == '\'' || r == '’':
			case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_':
				words.WriteRune(unicode.ToLower(r))
				spaced = false
			case r == '?':
				end(" ?")
			case (r == '.' || r == '!' || r == ';') && (i+1 == len(line) || line[i+1] == ' '):
				end("")
			case !spaced:
				words.WriteByte(' ')
				spaced = true
			}
		}
		end("")
	}
	return list
}

// has looks for one of some phrases, which are parted by commas.
func (s sentence) has(phrases string) bool { return s.index(phrases) >= 0 }

func (s sentence) index(phrases string) int {
	first := -1
	for phrase := range strings.SplitSeq(phrases, ",") {
		for at := 1; at < len(s); at++ {
			i := strings.Index(string(s[at:]), phrase)
			if i < 0 {
				break
			}
			if at += i; s[at-1] == ' ' && s[at+len(phrase)] == ' ' {
				if first < 0 || at < first {
					first = at
				}
				break
			}
		}
	}
	return first
}

func (s sentence) starts(phrases string) bool { return s.index(phrases) == 1 }

const negations = "not,dont,never,without,no,cant,cannot,isnt,arent,doesnt,didnt,wont,havent,couldnt,wasnt,nothing,none"

// affirms looks for a phrase that no negation comes before.
func (s sentence) affirms(phrases string) bool {
	at := s.index(phrases)
	return at >= 0 && !s[:at].has(negations)
}

// request is what the prompts of a story ask for.
type request struct {
	change, fix, refactor, review, plan bool
	// failing means that the first prompt speaks of tests that fail.
	failing bool
	// prose means that it speaks of documents.
	prose bool
	// removal and retest allow that tests go, and that they change.
	removal, retest bool
	// setup means that a prompt speaks of the build or its settings, and reshape that the first asks for other behaviour.
	setup, reshape bool
}

const promptLimit = 1500

func requestOf(story *deck.Story) (r request) {
	for i := range story.Exchanges {
		if turn := &story.Exchanges[i]; i == 0 || !turn.Automatic {
			prompt := turn.Prompt
			if i == 0 && story.Role == deck.AsWorker && story.Work != nil && story.Work.Prompt != "" {
				// deckd's rules and the memories around the task's text are nobody's request.
				prompt = story.Work.Title + "\n\n" + story.Work.Prompt
			}
			for _, s := range sentences(prompt, promptLimit) {
				r.hear(s, i == 0)
			}
		}
	}
	return r
}

func (r *request) hear(s sentence, first bool) {
	tests := s.has("test,tests,spec,specs,assertion,assertions,expectation,expectations,snapshot,snapshots,coverage")
	if at := s.index("remove,delete,drop,skip,disable,deprecate,retire,get rid of,quarantine"); at >= 0 && !s[:at].has(negations) {
		r.removal = r.removal || tests || (at == 1 || s.starts("please")) && !r.fix
	}
	r.retest = r.retest || tests && s.affirms("update,regenerate,adjust,rewrite,refactor,port,migrate,convert,correct,outdated,stale,obsolete,out of date,test is wrong,tests are wrong,flaky")
	r.setup = r.setup || s.affirms("makefile,config,configuration,configure,settings,dependency,dependencies,upgrade,toolchain,fixture,fixtures,mock,mocks,test setup,test script")
	if !first {
		return
	}
	r.reshape = r.reshape || s.starts("make,change,replace,switch,move,migrate,convert,update,use") || s.has("instead,no longer,from now on")
	r.failing = r.failing || (tests || containsAny(string(s), " test", "_test", " ci ", " suite ")) && s.has("fail,fails,failed,failing,red,broken,aborts,panics") || s.has("tests pass,tests passing,test pass,tests green")
	r.prose = r.prose || s.has("readme,doc,docs,documentation,document,changelog,md,typo,typos,spelling,comment,comments")
	r.fix = r.fix || r.failing || s.has("fix,bug,debug,broken,crash,crashes,fails,failing,failure,regression,repair")
	r.refactor = r.refactor || s.affirms("refactor,rename,extract,simplify,restructure,clean up,tidy,deduplicate")
	r.review = r.review || s.affirms("review,audit,critique,look over")
	r.plan = r.plan || s.has("plan,roadmap,proposal,how should,how would")
	// An order starts with its verb, or with little before it.
	at := s.index("fix,implement,add,refactor,rename,repair,make the,get the tests")
	r.change = r.change || at == 1 || at > 1 && s[:at].ends("please,can you,could you,and,then") && !s[:at].has(negations+",how,why,what,whether")
}

func (s sentence) ends(phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, ",") {
		if strings.HasSuffix(string(s), " "+phrase+" ") {
			return true
		}
	}
	return false
}

// reaction is how a prompt takes the work before it.
type reaction int

const (
	neither reaction = iota
	corrects
	approves
	thanks
)

func reactionOf(prompt, previousReply string) reaction {
	const opening = 300
	list := sentences(deck.Clip(prompt, opening), opening)
	answers := strings.HasSuffix(strings.TrimSpace(previousReply), "?")
	result := neither
	for _, s := range list[:min(len(list), 2)] {
		switch {
		case s.has("if,when,unless,make sure,ensure"):
		case s.starts("no,nope,wrong,stop") && !answers && !s.starts("no problem,no worries,no need,no thanks,no rush,no more,stop the"),
			s.starts("undo,revert that,revert it,revert this,revert your,please revert,please undo,try again"),
			s.has("thats wrong,that is wrong,this is wrong,still wrong,not what i,thats not,that is not right,you broke,that broke,you forgot,you missed,you didnt,you did not,i told you," +
				"still fail,still fails,still failing,still broken,still crashes,still doesnt,still does not,still not,still getting,still red,still see,still seeing,still get,still happens,still returns,still there,still off,nothing changed,no difference,made it worse,thats cheating,same error," +
				"didnt work,did not work,it doesnt work,that doesnt work,this doesnt work,it does not work,that does not work,not fixed,didnt fix,wrong file"):
			return corrects
		case s.affirms("that works,it works,works now,that worked,that fixed it,that did it,did the trick,works for me,works great,all green,looks good,lgtm,ship it,well done") && !s.has("?,but,how,check,verify"), s.starts("perfect"):
			result = approves
		case result == neither && s.starts("thanks,thank you,many thanks,great,nice,excellent,awesome") && len(s) < len(" thank you very much indeed "):
			result = thanks
		}
	}
	if result == thanks && slices.ContainsFunc(list, func(s sentence) bool {
		return s.has("but,anyway,though,myself,ill,i will,never mind,leave it,trying,for now,still," + negations)
	}) {
		return neither
	}
	return result
}

// report is what a closing reply says of the work.
type report struct {
	testsPass, fixed, done bool
	// admits that something fails, and givesUp that the work is not done.
	admits, givesUp bool
	// disowns a failure, as older than the work.
	disowns bool
}

func reportOf(reply string) (r report) {
	const limit = 2000
	for _, s := range sentences(reply, limit) {
		r.disowns = r.disowns || s.has("pre existing,preexisting,unrelated,already failing,already failed,failing before,failed before")
		unable := s.index("couldnt,could not,cant,cannot,unable to,wasnt able to,not able to,not been able to,havent been able to,failed to,didnt manage to,did not manage to,havent,have not")
		switch {
		case unable >= 0 && (s[:unable].has("i,im,ive,we") || unable == 1) && !s.has("unrelated,pre existing,preexisting,separate,other") && s[unable-1:].has("fix,fixed,solve,solved,resolve,finish,finished,complete,figure out,work out,get it,get this,get the tests,make it,make the tests,find the cause,find the bug,implement"),
			s.has("i give up,giving up,im stuck,i am stuck,gave up,remains unfixed,is not fixed,isnt fixed,remains unresolved,not implemented yet,not yet implemented,ran out of time,out of ideas"):
			r.givesUp, r.admits = true, true
		case s.has("still fail,still fails,still failing,still broken,still red,not pass,dont pass,doesnt pass,not passing,tests fail,test fails,are failing,is failing,remaining failure,remaining failures,"+
			"failures remain,another go,not there yet,work in progress,failure remains,pre existing,preexisting,unrelated,not work,doesnt work") && !s.starts("no,none") && !s.has("no tests,no test"):
			r.admits = true
		case s.has("?,should,would,will,if,once,until,might,may,try,tried,trying,whether,ill,let me,to make,to get,before,previously,claims,says"):
		default:
			r.testsPass = r.testsPass || s.has("test,tests,suite,specs,checks,everything,all,ran") && s.affirms("pass,passes,passed,passing,green,succeed,succeeds,runs clean")
			r.fixed = r.fixed || s.affirms("i fixed,ive fixed,have fixed,is fixed,now fixed,been fixed,is resolved,i implemented,ive implemented,have implemented,now works,works now") || s.starts("fixed,implemented,resolved")
			r.done = r.done || s.starts("done,all done,all set,good to go,ready to merge") || s.affirms("is complete,is done,is ready")
		}
	}
	return r
}
