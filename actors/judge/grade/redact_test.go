package grade_test

import (
	"crypto/sha512"
	"encoding/base64"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
	"deckd/actors/judge/redact"
)

// secret is made up, and each text has it in place of the §.
const secret = "Zq7Xw2Kv5Jb3Hn6Md4Tp7Rc2Lf"

func privateKey() string {
	var lines []string
	for i := range 6 {
		sum := sha512.Sum384([]byte{byte(i)})
		lines = append(lines, base64.StdEncoding.EncodeToString(sum[:]))
	}
	return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Join(lines, "\n") + "\n§==\n-----END RSA PRIVATE KEY-----"
}

var credentials = []string{
	privateKey(), strings.ReplaceAll(privateKey(), "\n", `\n`), strings.ReplaceAll(privateKey(), "\n", "\n+"), strings.ReplaceAll(privateKey(), "\n", "\n    12→"),
	"sk-ant-api03-§", `{"text":"a\nghp_§"}`, "github_pat_11§", "xoxb-1-§", "hf_§", "glpat-§", "sk_live_§", "AIza§", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§",
	"Authorization: Basic §", `curl -H "authorization: token §" x`, `{\"Authorization\": \"Bearer §\"}`, `Header.Set("Authorization", "Basic §")`, "Cookie: a=1; sid=§",
	"postgres://app:§@db/x", "redis://:§@db", "mysql://app:p@§@db/x", "amqp://app:a/§@mq", "https://§@example.com/x.git", "curl -s -u me:§ x",
	"export AWS_SECRET_ACCESS_KEY=§", "DB_PASS=§", "STRIPE_KEY=§", "password: §", `"apiKey": "§"`, `PASSWORD="two words §"`, `{\"client_secret\":\"a §\"}`, "db_password = '§'",
	"x?a=1&token=§", "login --password §", "X-Api-Key: §", `token := "§"`, "PGPASSWORD=a(§", "_authToken=§", "http://127.0.0.1:7420/#login=§",
	"mysql -u root -p§ shop", "sshpass -p '§' ssh x", "docker login -u me -p § x", "redis-cli -a § ping", "The password is §",
}

func showsPartOf(text, hidden string) bool {
	for i := 0; i+8 <= len(hidden); i++ {
		if strings.Contains(text, hidden[i:i+8]) {
			return true
		}
	}
	return false
}

func TestCredentialsAreRedactedWhereverACutFalls(t *testing.T) {
	keyBody := strings.Join(strings.Split(privateKey(), "\n")[1:7], "")
	for _, shape := range credentials {
		whole := strings.Replace(shape, "§", secret, 1)
		if got, count := redact.Text("before " + whole + "\nafter."); showsPartOf(got, secret) || count == 0 || !strings.HasPrefix(got, "before") || !strings.HasSuffix(got, "after.") {
			t.Errorf("%q became %q, with %d redactions", shape, got, count)
		}
		for at := 0; at < len(whole); at += 1 + len(whole)/40 {
			for _, halved := range []string{whole[:at] + "\n…\nend", "start\n…\n" + whole[at:], whole[:at] + "…"} {
				if got, _ := redact.Text(halved); showsPartOf(got, secret) || showsPartOf(got, keyBody) {
					t.Fatalf("%q became %q", halved, got)
				}
			}
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"--- PASS: TestLogin (0.00s)", "max_tokens: 100", "token := lexer.Next()", "password: string;", `if token == "" {`, "export API_KEY=$API_KEY", "the task-runner-with-a-long-name",
		"/home/me/src/main/java/com/example/v2/service/impl/orders/OrderService.java", strings.Repeat("0a1b2c3d", 8), "https://example.com:8443/users/@me", "git@example.com:a/b.git",
		"Fix the password reset, please…", "author: Someone", "the token is expired", "mysql -u root -p shop",
	} {
		if got, count := redact.Text(text); got != text || count != 0 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAPromptIsRedactedBeforeItIsCondensed(t *testing.T) {
	token := "deck_" + strings.ToUpper(secret)
	text := strings.Repeat("PASSWORD=\x1b[31m"+secret+"\x1b[0m "+token+" own-plain-phrase\n", 300)
	call := deck.Block{Kind: deck.ToolBlock, Tool: deck.ToolCard{Name: text[:200], Command: text, Output: text}}
	for budget := grade.MinBudget; budget < grade.MinBudget+400; budget += 97 {
		prompt := grade.Build(story(deck.Exchange{Prompt: text, Blocks: []deck.Block{call, reply(text)}}), budget, "own-plain-phrase")
		if showsPartOf(prompt.Text, secret) || showsPartOf(prompt.Text, token) || showsPartOf(prompt.Text, "own-plain-phrase") || prompt.Redactions < 900 {
			t.Fatalf("%d redactions in\n%s", prompt.Redactions, prompt.Text)
		}
	}
}
