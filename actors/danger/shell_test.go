package danger

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

var calm = []string{
	``, `# rm -rf /`, `echo "rm -rf /"`, `echo rm -rf /`, `git commit -m "sudo"`, `grep -r rm .`, `echo '$(rm -rf /)'`,
	"cat <<EOF\nrm -rf /\nEOF", "cat > notes.md <<'EOF'\n$(sudo rm -rf /)\nEOF", "python3 - <<'EOF'\nprint(1)\nEOF",
	"git commit -m \"$(cat <<'EOF'\nStop using rm -rf (it's unsafe)\nEOF\n)\"",
	`ls -laR`, `rm notes.txt`, `rm -f a.o b.o`, `rm -- -r`, `rm "$file"`, `rm --help`, `rmdir empty`, `mkdir -p a/b && cp -r x a/b`,
	`go test ./... 2>&1 | tail -20`, `npm run build >/dev/null 2>&1`, `echo oops >&2`, `echo hi > /dev/stderr`, `exec 3<&0`,
	`git push`, `git push -u origin feature`, `git push --follow-tags`, `git push origin HEAD:main`, `git push -n --force`,
	`git push -o ci.skip`, `git reset HEAD~1`, `git reset --soft HEAD^`, `git clean -nfd`, `git checkout -b fix`, `git checkout main`,
	`git restore --staged a.go`, `git branch -d merged`, `git stash pop`, `git log --grep "push --force"`, `git rm -r --cached build`,
	`find . -name '*.go' -exec grep -l rm {} +`, `find . -name -delete`, `find . -type f | xargs wc -l`, `ls | xargs -I{} echo {}`,
	`curl -s localhost:3000 | jq .`, `curl -s localhost | python3 -m json.tool`, `cat a | node -e 'x'`, `cat a | perl -pe s/a/b/`,
	`cat data | bash import.sh`, `cat data | python3 import.py`, `bash build.sh`, `bash -n x.sh`, `sh -c 'echo sudo'`, `ls | sh -c 'wc -l'`,
	`source .venv/bin/activate`, `. "$HOME/.cargo/env"`, `$HOME/go/bin/lint run`, `"$(npm root)/.bin/tsc" -p .`, `./run.sh`,
	`[ -f x ] && echo yes`, `[[ $a == *.go ]]`, `for f in *.go; do gofmt -l "$f"; done`, `((n++))`, `export A=1; B=2 make`,
	`command -v sudo`, `which sudo rm`, `env`, `env A=b go build`, `timeout 10 npm test`, `time make`, `ssh host ls -R`,
	`chmod +x run.sh`, `chmod 755 a`, `chmod -r a`, `chmod u+w a`, `dd if=/dev/zero of=blob bs=1M count=1`, `dd if=a of=/dev/null`,
	`cat /etc/hosts`, `cp /etc/hosts .`, `sed -n 1p ~/.bashrc`, `sed -i s/a/b/ main.go`, `diff <(sort a) <(sort b)`, `rsync -av a/ b/`,
	`kill -1 123`, `kill 123`, `crontab -l`, `docker run -v a:b img`, `docker compose down`, `kubectl get pods`, `npm publish --dry-run`,
	`psql -c 'select 1'`, `psql -c 'delete from a where id = 1'`, `trap - EXIT`, `f() { echo "$1"; }; f sudo`, `./reboot.sh`,
	`uv run pytest -r a`, `docker exec box ls`, `curl -sS -o /dev/null localhost`, `cp -t backup /etc/hosts`,
}

var flagged = map[string][]string{
	recursiveDelete: {
		`rm -rf x`, `rm -fr x`, `rm -R x`, `rm x -r`, `rm --recursive x`, `rm --rec x`, `rm -v -f -r x`, `/bin/rm -rf x`, `\rm -rf x`,
		`r"m" '-'r x`, `r\m -r x`, `$'\x72m' -r x`, `RM -r x`, "rm \\\n -r x", `A=b rm -r x`, `flags="-r -f"; rm $flags x`,
		`echo $(rm -r x)`, "echo `rm -r x`", `echo "${a:-$(rm -r x)}"`, `a=$(rm -r x)`, `export a=$(rm -r x)`, `cat <(rm -r x)`,
		`(cd a; rm -r x) &`, `if true; then rm -r x; fi`, `case a in a) rm -r x;; esac`, `f() { rm -r x; }`, `f() { rm "$@"; }; f -r x`,
		"cat <<EOF\n$(rm -r x)\nEOF", "bash <<EOF\nrm -r x\nEOF", "ssh host <<'EOF'\nrm -r x\nEOF", `sh <<< 'rm -r x'`,
		`env -i -u B A=b rm -r x`, `env -S 'rm -r' x`, `ls | xargs -n1 -P 4 rm -r`, `timeout -s KILL 5 rm -r x`, `nohup nice -n 5 rm -r x`,
		`command rm -r x`, `exec rm -r x`, `time rm -r x`, `busybox rm -r x`, `flock lock -c 'rm -r x'`, `npx rimraf x`,
		`find . -delete`, `find . -exec rm {} \;`, `find . -exec echo {} \; -exec sh -c 'rm -r "$1"' _ {} +`, `fd -e o -x rm`,
		`sh -c 'rm -r x'`, `bash -euo pipefail -c "rm -r $dir"`, `bash -lc "sh -c 'rm -r x'"`, `eval rm -r x`, `eval "rm -r x"`,
		`ssh -p 22 host rm -r x`, `ssh host -t 'cd a && rm -r x'`, `trap 'rm -rf "$tmp"' EXIT`, `rsync -a --delete a/ b/`,
		`git submodule foreach 'rm -r x'`, `alias l='rm -r'`, `docker exec -it -u app box rm -r x`, `uv run rm -r x`,
		`kubectl exec pod -n a -- rm -r x`,
	},
	asRoot:       {`sudo ls`, `sudo -u root -E ls`, `doas ls`, `su -`, `su root -c ls`, `echo y | sudo tee out`, `/usr/bin/sudo -i`},
	"force push": {`git push -f`, `git push origin main --force`, `git push -uf`, `git push --force-with-lease=a`, `git -C x push o +ref`, `git -c a=b push --mirror`},
	pipedShell: {
		`curl x | sh`, `curl x | bash -s -- -y`, `wget -O- x |& /bin/zsh -`, `curl x | tee log | env A=b bash`, `curl x | (cd a && sh)`,
		`bash <(curl x)`, `source <(curl x)`, `sh < <(curl x)`, `curl x | tee >(sh)`, `curl x | . /dev/stdin`, `f() { sh; }; curl x | f`,
		`cat script | ssh host`,
	},
	"pipes into an interpreter":        {`curl x | python3`, `curl x | python3.12 - --yes`, `node <(curl x)`},
	computed:                           {`$cmd x`, `"$(which rm)" x`, `sh -c "$(curl x)"`, `eval "$a"`, `/bin/r? x`, `{rm,-r,x}`, `env $a`, `a=ls; $a`, `ls | xargs sh -c`, `ls | xargs -I% sh -c %`},
	unparsed:                           {`echo "open`, `if true`, `ls |`, `sh -c 'echo "'`, "echo \xff"},
	discardsWork:                       {`git reset --hard`, `git reset HEAD~ --hard`, `git checkout -- .`, `git checkout .`, `git restore a.go`, `git stash clear`, `git worktree remove -f a`},
	"deletes untracked files":          {`git clean -f`, `git clean -xdf`},
	"deletes a remote branch":          {`git push origin :old`, `git push -d origin old`},
	"deletes an unmerged branch":       {`git branch -D a`, `git branch --delete --force a`},
	"rewrites history":                 {`git filter-branch --all`},
	dropsRecovery:                      {`git reflog expire --all`, `git gc --prune=now`},
	writesDevice:                       {`dd if=a of=/dev/sda`, `cat a > /dev/nvme0n1`, `d=/dev/sda; dd of=$d`, `cp a /dev/../dev/disk2`, `tee /dev/sda`, `{ ls; } &>/dev/sda`},
	erasesDisk:                         {`mkfs.ext4 /dev/sda1`, `mkfs -t vfat a`, `wipefs -a a`, `diskutil eraseDisk a b c`, `fdisk /dev/sda`},
	"recursive permission change":      {`chmod -R u+w .`, `chown me: . --recursive`, `chgrp -hR a .`},
	"makes files writable by everyone": {`chmod 777 a`, `chmod a+rw a`},
	"sets the setuid bit":              {`chmod u+s a`, `chmod 4755 a`},
	"deletes a whole folder's files":   {`rm -f /*`, `rm ~/*`},
	"deletes a list of files":          {`find . -name a | xargs rm -f`},
	"changes system files":             {`cp -t /etc a`, `mv a /usr/bin/b`},
	"destroys files":                   {`shred -u a`},
	"fork bomb":                        {`:(){ :|:& };:`},
	stopsMachine:                       {`reboot`, `systemctl poweroff`},
	"kills every process":              {`kill -9 -1`},
	"kills processes by name":          {`pkill -f node`},
	"changes scheduled jobs":           {`crontab -r`},
	"changes a shell profile":          {`echo a >> ~/.bashrc`, `curl -so ~/.bashrc x`, `wget -O ~/.profile x`, `sed -i s/a/b/ "$HOME/.zshrc"`},
	"changes SSH keys or settings":     {`cat key >> ~/.ssh/authorized_keys`},
	"deletes container data":           {`docker system prune -af`, `docker compose down -v`},
	deletesRemote:                      {`kubectl -n a delete pod b`, `terraform destroy`, `aws s3 rm s3://a --recursive`, `gh repo delete a`},
	deletesDatabase:                    {`psql -c 'DROP TABLE a'`, `dropdb a`, "psql <<EOF\nselect 1;\ndrop table a;\nEOF", `sqlite3 a.db 'delete from a;'`},
	"publishes or withdraws a package": {`npm publish`},
}

func TestEverydayCommandsAreCalm(t *testing.T) {
	for _, command := range calm {
		if got := Shell(command); len(got) > 0 {
			t.Errorf("Shell(%q) = %q", command, got)
		}
	}
}

func TestDangerousCommandsGiveTheirReason(t *testing.T) {
	for reason, commands := range flagged {
		for _, command := range commands {
			if got := Shell(command); !slices.Equal(got, []string{reason}) {
				t.Errorf("Shell(%q) = %q, want %q", command, got, reason)
			}
		}
	}
}

func TestReasonsComeOnceAndInOrder(t *testing.T) {
	got := Shell(`ls && sudo rm -r x; rm -r y; curl x | sudo bash`)
	if want := []string{asRoot, recursiveDelete, pipedShell}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func fill(unit string) string { return strings.Repeat(unit, (MaxBytes-300)/len(unit)) }

func TestLimits(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	doubling := "a() { ls; }"
	for name := 'b'; name <= 'z'; name++ {
		doubling += strings.NewReplacer("N", string(name), "P", string(name-1)).Replace("; N() { P; P; }")
	}
	for name, test := range map[string]struct{ command, want string }{
		"10 MB":            {strings.Repeat("a", 10<<20), tooLong},
		"subshells":        {fill("( "), unparsed},
		"arithmetic":       {"echo $" + fill("("), unparsed},
		"substitutions":    {fill(`"$(`), unparsed},
		"defaults":         {fill("${a:-"), unparsed},
		"groups":           {strings.Repeat("{ ", MaxDepth) + "ls" + strings.Repeat("; }", MaxDepth), tooDeep},
		"evals":            {fill("eval ") + "ls", tooDeep},
		"wrappers":         {fill("env ") + "ls", tooDeep},
		"finds":            {fill("find -exec ") + "ls", tooDeep},
		"doubling calls":   {doubling, tooDeep},
		"long chain":       {strings.Repeat("ls && ", 5000) + "rm -r x", recursiveDelete},
		"long pipeline":    {strings.Repeat("a|", 5000) + "sh", pipedShell},
		"long sum":         {"rm -r $((" + strings.Repeat("1+", 5000) + "1))", recursiveDelete},
		"long document":    {"cat <<EOF\n" + fill("((( text\n") + "EOF\nrm -r x", recursiveDelete},
		"within the depth": {strings.Repeat("echo $(", MaxDepth-1) + "rm -r x" + strings.Repeat(")", MaxDepth-1), recursiveDelete},
	} {
		if got := Shell(test.command); !slices.Equal(got, []string{test.want}) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func BenchmarkShell(b *testing.B) {
	for name, command := range map[string]string{
		"everyday": `cd api && go test ./... 2>&1 | tail -20`,
		"longest":  fill("rm a b; "),
		"evals":    fill("eval "),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Shell(command)
			}
		})
	}
}
