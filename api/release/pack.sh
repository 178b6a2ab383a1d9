#!/bin/sh
# Packs built programs, for `make dist` and `make install`.
#
#   pack.sh tree PROGRAMS MANUAL TREE            lays them out as in a prefix, with what ./manual wrote and the docs
#   pack.sh tar.gz|zip TREE DIST                 writes an archive that is named after TREE
#   pack.sh deb TREE DIST VERSION ARCHITECTURE
#   pack.sh checksums DIST                       adds the install script, and SHA256SUMS of all
#
# PACK_LEVEL is the compression, from 1 to 9.
set -eu
umask 022
export LC_ALL=C
unset CDPATH # With it, cd prints, and may go elsewhere.
here=$(cd -- "$(dirname -- "$0")" && pwd)
level=${PACK_LEVEL:-6}

tree() {
  rm -rf "$3"
  mkdir -p "$3/bin" "$3/lib/deckd" "$3/share/doc/deckd"
  exe=''
  [ ! -f "$1/deckd.exe" ] || exe=.exe
  cp "$1/deckd$exe" "$1/deckctl$exe" "$1/deckhook$exe" "$3/bin"
  [ ! -f "$1/decktray$exe" ] || cp "$1/decktray$exe" "$3/bin"
  cp -R "$2"/* "$3/share"
  cp -R "$here/../../README.md" "$here/../../CHANGELOG.md" "$here/../../docs" "$3/share/doc/deckd"
  if [ -n "$exe" ]; then rm -r "${3:?}/lib" "$3/share/man"; else cp "$here/install.sh" "$3/lib/deckd"; fi
  chmod -R u=rwX,go=rX "$3"
}

# debian_version keeps the order of git's descriptions: v1.2.0-rc1, v1.2.0, v1.2.0-3-gabc.
debian_version() {
  echo "$1" | sed -E 's/^v([0-9])/\1/; /^[0-9]+\./!s/^/0.0.0+/; s/-([0-9]+)-g/+\1.g/; s/-dirty$/+dirty/; s/-/~/g'
}

# The package has no scripts and no unit: each user's `deckctl setup` makes their own service.
deb() {
  root=$(mktemp -d)
  trap 'rm -rf "$root"' EXIT
  chmod 755 "$root"
  mkdir "$root/DEBIAN" "$root/usr"
  cp -R "$1/bin" "$1/share" "$root/usr"
  mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
  gzip -9n "$root"/usr/share/man/man1/*
  (cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
  cat >"$root/DEBIAN/control" <<END
Package: deckd
Version: $(debian_version "$3")
Architecture: $4
Maintainer: The deckd maintainers
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Recommends: git, tmux
Section: devel
Priority: optional
Description: mission control for coding agents
 Shows which Claude Code, Codex and opencode sessions work and which need you,
 and lets you answer them from a terminal, a browser or a phone.
 Run "deckctl setup" as yourself to connect your agents.
END
  dpkg-deb --root-owner-group -Zgzip "-z$level" --build "$root" "$2" >/dev/null
}

checksums() {
  cp "$here/install.sh" "$1"
  cd "$1"
  rm -f SHA256SUMS
  set -- *
  sha256sum -- "$@" >SHA256SUMS
}

step=${1:-}
[ $# = 0 ] || shift
case $step in
  tree | deb | checksums) "$step" "$@" ;;
  tar.gz)
    tar --owner=0 --group=0 --numeric-owner --sort=name --use-compress-program="gzip -n$level" \
      -cf "$2/${1##*/}.tar.gz" -C "$(dirname "$1")" "${1##*/}"
    ;;
  zip)
    archive=$(cd "$2" && pwd)/${1##*/}.zip
    rm -f "$archive"
    cd "$(dirname "$1")"
    zip -qrX "-$level" "$archive" "${1##*/}"
    ;;
  *)
    echo "pack.sh: unknown step '$step'" >&2
    exit 2
    ;;
esac
