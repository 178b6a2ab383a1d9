package tasks_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/bench/lab"
	"deckd/config/need"
)

type object = map[string]any

type pullRequest struct {
	Title, Body, Head, Base string
	Draft                   bool
	closedAt                string // its commit then
	merged                  bool
}

// github stands in for GitHub's API, for the real gh. Its repository acme/app is a bare one on this machine.
type github struct {
	lab  *lab.Lab
	bare string

	mu       sync.Mutex
	noDrafts bool
	failWith int
	pulls    []*pullRequest
	remarks  map[string][]object // by the path below the repository
	written  int
	// changes lists each change to a pull request, with the number of commits that it had then.
	changes []string
}

// newGitHub makes the lab's repository a clone, and points gh at a socket of the test's.
func newGitHub(l *lab.Lab) *github {
	gh := need.Program(l.T, "gh")
	g := &github{lab: l, bare: filepath.Join(l.Dir, "app.git"), remarks: map[string][]object{}}
	const address = "https://github.localhost/acme/app.git"
	l.Repo()
	l.Git("clone", "--quiet", "--bare", ".", g.bare)
	l.Git("remote", "add", "origin", address)
	l.Git("config", "url."+g.bare+".insteadOf", address)

	socket := filepath.Join(l.Dir, "gh.sock")
	listener, err := net.Listen("unix", socket)
	l.Must(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: g.routes()}}
	server.Start()
	l.T.Cleanup(server.Close)
	l.Must(os.MkdirAll(filepath.Join(l.Dir, ".config", "gh"), 0o700))
	l.Write(l.Dir+"/.config/gh/config.yml", "version: \"1\"\nhttp_unix_socket: "+socket+"\n")
	l.Setenv("GH_TOKEN", "dummy")
	l.Setenv("PATH", filepath.Dir(gh)+":"+l.Getenv("PATH"))
	return g
}

func (g *github) with(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

func (g *github) git(args ...string) string {
	output, _ := g.lab.Command("/usr/bin/env", append([]string{"git", "-C", g.bare}, args...)...).Output() // A missing branch gives nothing.
	return strings.TrimSpace(string(output))
}

func (g *github) note(number int, what string) {
	p := g.pulls[number-1]
	g.changes = append(g.changes, fmt.Sprintf("%d %s@%s", number, what, g.git("rev-list", "--count", p.Base+".."+p.Head)))
}

func (g *github) story() (story string) {
	g.with(func() { story = strings.Join(g.changes, ", ") })
	return story
}

func (g *github) end(number int, merged bool) {
	g.with(func() {
		p := g.pulls[number-1]
		p.closedAt, p.merged = g.git("rev-parse", p.Head), merged
	})
}

// remark adds a comment or a review. The caller holds mu.
func (g *github) remark(path, login, body string, more object) {
	g.written++
	at, kind := time.Unix(1_700_000_000+int64(g.written), 0).UTC(), "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	remark := object{"id": 9_000_000_000 + g.written, "body": body, "user": object{"login": login, "type": kind}, "author_association": "MEMBER"}
	if strings.HasSuffix(path, "reviews") {
		remark["submitted_at"] = at
	} else {
		remark["created_at"] = at
	}
	for key, value := range more {
		remark[key] = value
	}
	g.remarks[path] = append(g.remarks[path], remark)
}

func (g *github) view(number int) object {
	p := g.pulls[number-1]
	view := object{
		"number": number, "node_id": "PR_" + strconv.Itoa(number), "html_url": fmt.Sprint("https://github.localhost/acme/app/pull/", number),
		"title": p.Title, "draft": p.Draft, "state": "closed", "merged_at": nil, "head": object{"sha": p.closedAt},
		"comments": len(g.remarks[fmt.Sprintf("issues/%d/comments", number)]), "review_comments": len(g.remarks[fmt.Sprintf("pulls/%d/comments", number)]),
	}
	if p.closedAt == "" {
		view["state"], view["head"] = "open", object{"sha": g.git("rev-parse", p.Head)}
	} else if p.merged {
		view["merged_at"] = "2027-01-01T00:00:00Z"
	}
	return view
}

func (g *github) routes() http.Handler {
	const repo = "/repos/acme/app"
	mux := http.NewServeMux()
	route := func(pattern string, answer func(r *http.Request, header http.Header, number int) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			status, body := g.failWith, any(object{"message": http.StatusText(g.failWith)})
			if number, _ := strconv.Atoi(r.PathValue("number")); status == 0 {
				status, body = answer(r, w.Header(), number)
			}
			w.Header().Set("Content-Type", "application/json; charset=utf-8")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	route("GET "+repo, func(*http.Request, http.Header, int) (int, any) {
		return http.StatusOK, object{"owner": object{"login": "acme"}}
	})
	route("GET "+repo+"/pulls", func(r *http.Request, _ http.Header, _ int) (int, any) {
		found := []object{}
		for i, p := range slices.Backward(g.pulls) {
			if "acme:"+p.Head == r.FormValue("head") && (p.closedAt == "" || r.FormValue("state") == "all") {
				found = append(found, g.view(i+1))
			}
		}
		return http.StatusOK, found
	})
	route("POST "+repo+"/pulls", g.create)
	route("GET "+repo+"/pulls/{number}", func(_ *http.Request, _ http.Header, number int) (int, any) { return http.StatusOK, g.view(number) })
	route("PATCH "+repo+"/pulls/{number}", func(r *http.Request, _ http.Header, number int) (int, any) {
		_ = json.NewDecoder(r.Body).Decode(g.pulls[number-1])
		g.note(number, g.pulls[number-1].Title)
		return http.StatusOK, g.view(number)
	})
	for _, path := range []string{"/issues/{number}/comments", "/pulls/{number}/comments", "/pulls/{number}/reviews"} {
		route("GET "+repo+path, func(r *http.Request, header http.Header, _ int) (int, any) {
			const pageSize = 3
			from, _ := strconv.Atoi(r.FormValue("from"))
			rest := g.remarks[strings.TrimPrefix(r.URL.Path, repo+"/")][from:]
			if len(rest) > pageSize {
				header.Set("Link", fmt.Sprintf(`<http://%s%s?from=%d>; rel="next"`, r.Host, r.URL.Path, from+pageSize))
			}
			return http.StatusOK, append([]object{}, rest[:min(len(rest), pageSize)]...)
		})
	}
	route("GET "+repo+"/collaborators/{login}/permission", func(r *http.Request, _ http.Header, _ int) (int, any) {
		if permission := map[string]string{"owner": "admin", "writer": "write", "reader": "read", "helper[bot]": "write"}[r.PathValue("login")]; permission != "" {
			return http.StatusOK, object{"permission": permission}
		}
		return http.StatusNotFound, object{"message": "Not Found"}
	})
	route("POST /graphql", g.mutate)
	return mux
}

func (g *github) create(r *http.Request, _ http.Header, _ int) (int, any) {
	p, problem := new(pullRequest), ""
	switch err := json.NewDecoder(r.Body).Decode(p); {
	case err != nil || g.git("rev-list", p.Base+".."+p.Head) == "":
		problem = "No commits between " + p.Base + " and " + p.Head
	case p.Draft && g.noDrafts:
		problem = "Draft pull requests are not supported in this repository."
	case slices.ContainsFunc(g.pulls, func(other *pullRequest) bool { return other.Head == p.Head && other.closedAt == "" }):
		problem = "A pull request already exists for acme:" + p.Head + "."
	}
	if problem != "" {
		return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"resource": "PullRequest", "code": "custom", "message": problem}}}
	}
	g.pulls = append(g.pulls, p)
	g.note(len(g.pulls), map[bool]string{true: "drafted", false: "opened"}[p.Draft])
	return http.StatusCreated, g.view(len(g.pulls))
}

func (g *github) mutate(r *http.Request, _ http.Header, _ int) (int, any) {
	var asked struct {
		Query     string
		Variables struct{ ID string }
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	number, _ := strconv.Atoi(strings.TrimPrefix(asked.Variables.ID, "PR_"))
	draft := strings.Contains(asked.Query, "convertPullRequestToDraft(")
	if g.noDrafts || !draft && !strings.Contains(asked.Query, "markPullRequestReadyForReview(") {
		return http.StatusOK, object{"errors": []object{{"message": "owner does not have permission to convert the pull request to draft."}}}
	}
	g.pulls[number-1].Draft = draft
	g.note(number, map[bool]string{true: "draft", false: "ready"}[draft])
	return http.StatusOK, object{"data": object{}}
}
