#!/bin/sh
# Installs deckd from a release archive, or removes what it installed. It needs neither Go nor Node.
set -eu
umask 022
export LC_ALL=C
unset CDPATH # With it, cd prints, and may go elsewhere.

usage() {
  cat <<'END'
usage: install.sh [--prefix DIR] [--checksums FILE|URL] ARCHIVE|URL|FOLDER
       install.sh [--prefix DIR] --uninstall [--yes] [--purge] [--keep-setup]

  --prefix DIR   where bin/, lib/ and share/ lie (default ~/.local, or the prefix that holds this script)
  --checksums    the list to verify the archive against (default SHA256SUMS beside the archive)
  --uninstall    run `deckctl uninstall`, which takes --yes and --purge, then remove the installed files
  --keep-setup   only remove the files, and leave the hooks, the service and a running deckd

A FOLDER is an unpacked archive, and is installed unverified.
END
}

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

misuse() { fail "$1; see --help" 2; }

has() { command -v "$1" >/dev/null 2>&1; }

# fetch FILE|URL TARGET
fetch() {
  case $1 in
    http://* | https://*)
      if has curl; then
        curl --fail --silent --show-error --location --globoff --output "$2" "$1"
      elif has wget; then
        wget -q -O "$2" "$1"
      else
        fail "a download needs curl or wget"
      fi
      ;;
    *) [ -f "$1" ] && cat <"$1" >"$2" ;;
  esac
}

sha256() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

# unpack works on a private copy, so that what is installed is what was verified.
unpack() {
  case $source in
    http://* | https://*) address=${source%%\?*} ;;
    *) address=$source ;;
  esac
  name=${address##*/}
  case $name in
    *.tar.gz) ;;
    *) fail "$name is no .tar.gz archive or folder" ;;
  esac
  has sha256sum || has shasum || fail "verifying needs sha256sum or shasum"
  checksums=${checksums:-${address%"$name"}SHA256SUMS}
  fetch "$source" "$scratch/archive" || fail "cannot read $source"
  fetch "$checksums" "$scratch/sums" || fail "cannot read $checksums; name the release's checksums with --checksums"
  listed=$(tr -d '\r' <"$scratch/sums" | name=$name awk '$2 == ENVIRON["name"] || $2 == "*" ENVIRON["name"] { print tolower($1); exit }')
  [ -n "$listed" ] || fail "$checksums does not list $name"
  [ "$listed" = "$(sha256 <"$scratch/archive")" ] || fail "$name does not match its checksum in $checksums; nothing was installed"
  mkdir "$scratch/unpacked"
  tar -xzf "$scratch/archive" -C "$scratch/unpacked"
  set -- "$scratch/unpacked"/*
  tree=$1
}

# stage FOLDER copies its files to a hidden folder beside their targets. A rename from there
# replaces a program in one step, and one that runs keeps its old file.
stage() {
  folder=$1
  if [ ! -d "$prefix/$folder" ]; then
    mkdir "$prefix/$folder"
    echo "$folder/" >>"$record"
  fi
  set --
  for file in "$tree/$folder"/*; do
    if [ -f "$file" ]; then set -- "$@" "$file"; fi
  done
  [ $# != 0 ] || return 0
  mkdir "$prefix/$folder/$staging"
  echo "$folder" >>"$scratch/staged"
  cp "$@" "$prefix/$folder/$staging"
}

clean_up() {
  while IFS= read -r folder; do rm -rf "${prefix:?}/$folder/$staging"; done <"$scratch/staged"
  rm -rf "$scratch"
}

# remove_listed takes paths under the prefix. A folder ends in a slash, and stays while it holds anything.
remove_listed() {
  sort -ru | (
    cd "$prefix"
    set --
    while IFS= read -r path; do
      case $path in
        '' | /* | *..*) ;;
        */)
          [ $# = 0 ] || rm -f -- "$@"
          set --
          rmdir -- "$path" 2>/dev/null || true
          ;;
        *) set -- "$@" "$path" ;;
      esac
    done
    [ $# = 0 ] || rm -f -- "$@"
  )
}

install_release() {
  scratch=$(mktemp -d "${TMPDIR:-/tmp}/deckd-install.XXXXXX")
  staging=.deckd-install.$$
  : >"$scratch/staged"
  trap clean_up EXIT
  trap 'exit 1' HUP INT TERM
  tree=$source
  [ -d "$source" ] || unpack
  [ -f "$tree/bin/deckd" ] || fail "$source holds no deckd for Linux or macOS"
  (cd "$tree" && find bin lib share -type f) | sort >"$scratch/files"
  upgrade=false
  [ ! -e "$prefix/bin/deckd" ] || upgrade=true

  for folder in lib/ lib/deckd/; do
    [ -d "$prefix/$folder" ] || echo "$folder"
  done >"$scratch/made"
  { mkdir -p "$prefix/lib/deckd" && cat "$scratch/made" >>"$record"; } || fail "cannot write to $prefix; choose another --prefix"
  for folder in $(cd "$tree" && find bin lib share -type d); do stage "$folder"; done
  if ! version=$("$prefix/bin/$staging/deckd" --version 2>/dev/null); then
    clean_up
    trap - EXIT
    grep -qv '/$' "$record" || remove_all
    fail "the programs in $source do not run on this $(uname -sm); nothing was installed"
  fi

  cat "$scratch/files" >>"$record" # First, so that an interrupted install can be removed.
  while IFS= read -r folder; do mv -f "$prefix/$folder/$staging"/* "$prefix/$folder/"; done <"$scratch/staged"
  grep -v '/$' "$record" | sort -u | comm -23 - "$scratch/files" | remove_listed
  grep '/$' "$record" | sort -u - "$scratch/files" >"$record.new"
  mv -f "$record.new" "$record"

  printf 'Installed %s in %s.\n' "$version" "$prefix"
  case :$PATH: in
    *:"$prefix/bin":*) ;;
    *) printf 'Add %s to your PATH.\n' "$prefix/bin" ;;
  esac
  if $upgrade; then
    echo 'Run `deckctl daemon restart` to start it; agents go on.'
  else
    echo 'Run `deckctl setup` to connect your agents.'
  fi
}

remove_all() { { cat "$record" && echo "$record_name"; } | remove_listed; }

uninstall_release() {
  [ -f "$record" ] || fail "this script has installed nothing in $prefix"
  [ -w "$record" ] || fail "cannot write to $prefix"
  if ! $keep_setup && [ -x "$prefix/bin/deckctl" ]; then
    # shellcheck disable=SC2086 # The flags are words.
    "$prefix/bin/deckctl" uninstall $deckctl_flags || fail "deckctl uninstall did not finish, so the programs stay; --keep-setup skips it"
  fi
  remove_all
  printf 'Removed the programs from %s.\n' "$prefix"
}

prefix='' checksums='' source='' uninstall=false keep_setup=false deckctl_flags=''
while [ $# != 0 ]; do
  case $1 in
    --prefix=* | --checksums=*)
      flag=$1
      shift
      set -- "${flag%%=*}" "${flag#*=}" "$@"
      continue
      ;;
    --prefix | --checksums)
      [ -n "${2:-}" ] || misuse "$1 needs a value"
      if [ "$1" = --prefix ]; then prefix=$2; else checksums=$2; fi
      shift
      ;;
    --uninstall) uninstall=true ;;
    --keep-setup) keep_setup=true ;;
    --yes | --purge) deckctl_flags="$deckctl_flags $1" ;;
    -h | --help) usage && exit ;;
    -*) misuse "unknown flag $1" ;;
    *)
      [ -z "$source" ] || misuse "name one archive"
      source=$1
      ;;
  esac
  shift
done

record_name=lib/deckd/installed
here=$(cd -- "$(dirname -- "$0")" && pwd)
if [ -z "$prefix" ] && [ -f "${here%/lib/deckd}/$record_name" ]; then prefix=${here%/lib/deckd}; fi
prefix=${prefix:-$HOME/.local}
case $prefix in
  /*) ;;
  \~ | \~/*) prefix=$HOME${prefix#?} ;; # No shell expands it after an equals sign.
  *) prefix=$PWD/$prefix ;;
esac
[ "$prefix" = / ] || prefix=${prefix%/}
record=$prefix/$record_name

if $uninstall; then
  [ -z "$source$checksums" ] || misuse "--uninstall takes no archive"
  if $keep_setup; then
    case $deckctl_flags in *--purge*) misuse "--purge and --keep-setup exclude each other" ;; esac
  fi
  uninstall_release
else
  [ -n "$source" ] || misuse "name an archive, by its path or URL"
  if $keep_setup || [ -n "$deckctl_flags" ]; then misuse "--yes, --purge and --keep-setup go with --uninstall"; fi
  if [ -d "$source" ] && [ -n "$checksums" ]; then misuse "a folder cannot be verified"; fi
  install_release
fi
