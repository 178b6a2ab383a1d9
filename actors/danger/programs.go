package danger

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	erasesDisk      = "formats or partitions a disk"
	stopsMachine    = "shuts down the machine"
	deletesDatabase = "deletes database contents"
	deletesRemote   = "deletes remote resources"
)

const recursive = "-r -R --recursive"

var (
	harmlessDevice = regexp.MustCompile(`^/dev/(null|zero|full|u?random|std(in|out|err)|tty|(fd|pts|shm|tcp|udp)/.*)$`)
	wholeTree      = regexp.MustCompile(`^[/~]/?\*$`)
	worldWritable  = regexp.MustCompile(`^[0-7]?[0-7][0-7][2367]$|(^|,)[ug]*[ao][ugoa]*[+=][rxX]*w`)
	setsUser       = regexp.MustCompile(`^[4-7][0-7]{3}$|(^|,)([ugoa]*[ua][ugoa]*)?[+=][rwxX]*s`)
	destructiveSQL = regexp.MustCompile(`(?i)(^|[;=])\s*(drop\s+(database|schema|table)|truncate\s|delete\s+from\s+\S+\s*(;|$))`)
)

// judge holds the rules for programs that do their own harm.
func (s *scan) judge(name string, args []string, in input) {
	a := parse(args, "")
	if a.has("--help") {
		return
	}
	s.judgeFiles(name, args, a)
	s.judgeSystem(name, args, a)
	s.judgeServices(name, args, a, in)
	if name == "git" {
		s.git(args)
	}
}

func (s *scan) judgeFiles(name string, args []string, a arguments) {
	switch name {
	case "rm":
		s.flagIf(a.has(recursive), recursiveDelete)
		s.flagIf(slices.ContainsFunc(a.operands, wholeTree.MatchString), "deletes a whole folder's files")
		s.writes(a.operands...)
	case "rimraf":
		s.flag(recursiveDelete)
	case "rsync":
		s.flagIf(anyHasPrefix(args, "--del") && !a.has("-n --dry-run") && !anyOf(args, "--delay-updates"), recursiveDelete)
	case "shred", "srm":
		s.flag("destroys files")
	case "chmod", "chown", "chgrp":
		s.flagIf(a.has("-R --recursive"), "recursive permission change")
		s.flagIf(name == "chmod" && worldWritable.MatchString(a.operand(0)), "makes files writable by everyone")
		s.flagIf(name == "chmod" && setsUser.MatchString(a.operand(0)), "sets the setuid bit")
	case "dd":
		for _, operand := range a.operands {
			if file, ok := strings.CutPrefix(operand, "of="); ok {
				s.writes(file)
			}
		}
	case "tee", "touch", "truncate", "unlink", "mv":
		s.writes(a.operands...)
	case "cp", "install", "ln":
		folder, _ := parse(args, "-t --target-directory").value("-t --target-directory")
		s.writes(cmp.Or(folder, a.operand(len(a.operands)-1)))
	case "curl":
		file, _ := parse(args, "-o --output").value("-o --output")
		s.writes(file)
	case "wget":
		file, _ := parse(args, "-O --output-document").value("-O --output-document")
		s.writes(file)
	case "sed", "perl":
		const scripts = "-e -f --expression --file"
		own := parse(args, scripts)
		// BSD's sed takes an empty suffix as a word of its own.
		own.operands = slices.DeleteFunc(own.operands, func(word string) bool { return word == "" })
		if !own.has(scripts) {
			own.operands = own.after(1)
		}
		if own.has("-i --in-place") {
			s.writes(own.operands...)
		}
	}
}

// writes judges files that a command changes.
func (s *scan) writes(files ...string) {
	if s.survey != nil {
		s.survey.Written = append(s.survey.Written, files...)
	}
	for _, file := range files {
		file = path.Clean(file)
		s.flagIf(strings.HasPrefix(file, "/dev/") && !harmlessDevice.MatchString(file), writesDevice)
		s.flag(Path(file)...)
	}
}

func (s *scan) judgeSystem(name string, args []string, a arguments) {
	family, _, _ := strings.Cut(name, ".") // mkfs.ext4
	switch family {
	case "mkfs", "mke2fs", "mkswap", "newfs", "wipefs", "blkdiscard":
		s.flag(erasesDisk)
	case "fdisk", "sfdisk", "gdisk", "sgdisk", "parted":
		s.flagIf(!a.has("-l --list") && !anyOf(args, "print"), erasesDisk)
	case "diskutil":
		verb := strings.ToLower(a.operand(0))
		s.flagIf(strings.Contains(verb, "erase") || oneOf(verb, "partitiondisk zerodisk reformat"), erasesDisk)
	case "shutdown", "reboot", "halt", "poweroff":
		s.flagIf(family == name, stopsMachine)
	case "systemctl":
		s.flagIf(oneOf(a.operand(0), "reboot poweroff halt kexec"), stopsMachine)
	case "kill":
		s.flagIf(len(args) > 1 && args[len(args)-1] == "-1", "kills every process")
	case "killall", "pkill":
		s.flagIf(!anyOf(args, "-0"), "kills processes by name")
	case "crontab":
		s.flagIf(!a.has("-l"), "changes scheduled jobs")
	}
}

func (s *scan) judgeServices(name string, args []string, a arguments, in input) {
	if a.has("--dry-run --dryrun") {
		return
	}
	switch name {
	case "docker", "podman", "docker-compose":
		verbs := parseLeading(args, "-H -c --host --context").operands
		verb := strings.Join(verbs[:min(2, len(verbs))], " ")
		s.flagIf(slices.Contains([]string{"system prune", "volume prune", "volume rm"}, verb) ||
			anyOf(a.operands, "down") && a.has("-v --volumes"), "deletes container data")
	case "kubectl", "helm":
		verb := parse(args, "-n --namespace --context --kube-context --kubeconfig").operand(0)
		s.flagIf(oneOf(verb, "delete uninstall drain"), deletesRemote)
	case "terraform", "tofu", "pulumi":
		s.flagIf(a.operand(0) == "destroy" || a.operand(0) == "apply" && anyOf(args, "-destroy"), deletesRemote)
	case "aws":
		s.flagIf(anyOf(args, "s3") && anyOf(args, "rm rb --delete") ||
			anyHasPrefix(a.operands, "delete-") || anyHasPrefix(a.operands, "terminate-"), deletesRemote)
	case "gcloud", "az":
		s.flagIf(anyOf(a.operands, "delete"), deletesRemote)
	case "gh":
		s.flagIf(a.operand(1) == "delete", deletesRemote)
	case "npm", "pnpm", "yarn", "cargo", "poetry":
		s.flagIf(oneOf(a.operand(0), "publish unpublish"), "publishes or withdraws a package")
	case "dropdb":
		s.flag(deletesDatabase)
	case "psql", "mysql", "mariadb", "sqlite3":
		s.flagIf(slices.ContainsFunc(args, destructiveSQL.MatchString) || destructiveSQL.MatchString(in.text), deletesDatabase)
	case "redis-cli":
		s.flagIf(anyOf(args, "flushall flushdb FLUSHALL FLUSHDB"), deletesDatabase)
	}
}
