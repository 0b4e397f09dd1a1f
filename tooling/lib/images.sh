#!/usr/bin/env bash
# Makes container images out of folders, with no builder and no registry.

# write_image_archive REF ROOT USER Entrypoint|Cmd ARGUMENT...: prints what `docker save` would.
write_image_archive() (
  ref=$1 root=$2 user=$3 field=$4
  shift 4
  parts=$(mktemp -d)
  trap 'rm -r "$parts"' EXIT
  tar -C "$root" --owner 0 --group 0 --numeric-owner -cf "$parts/layer.tar" .
  jq -n --arg user "$user" --arg field "$field" --arg architecture "$(dpkg --print-architecture)" \
    --arg layer "sha256:$(sha256sum <"$parts/layer.tar" | cut -d' ' -f1)" '{
      os: "linux",
      architecture: $architecture,
      config: {User: $user, Env: ["PATH=/usr/local/bin:/usr/bin:/bin"], ($field): $ARGS.positional},
      rootfs: {type: "layers", diff_ids: [$layer]}
    }' --args -- "$@" >"$parts/config.json"
  jq -n --arg ref "$ref" '[{Config: "config.json", RepoTags: [$ref], Layers: ["layer.tar"]}]' >"$parts/manifest.json"
  tar -C "$parts" -c manifest.json config.json layer.tar
)

# Lays out a stand-in for the public busybox image in the new folder ROOT.
make_busybox_root() {
  local root=$1 applet
  mkdir -p "$root"/{bin,etc,root,tmp}
  chmod 1777 "$root/tmp"
  cp "$(command -v busybox)" "$root/bin/busybox"
  for applet in $(busybox --list); do
    [[ $applet == busybox ]] || ln -s busybox "$root/bin/$applet"
  done
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >"$root/etc/passwd"
  printf '%s\n' root:x:0: nobody:x:65534: >"$root/etc/group"
}

# Prints the path of each shared library that the files need. ldd fails on a static binary.
libraries_of() {
  { ldd "$@" 2>/dev/null || true; } | awk '/^\t/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' | sort -u
}

# copy_with_libraries ROOT PREFIX FILE...: what is below the conda prefix goes to /usr/local, where
# its programs still find it. The host's libraries keep their paths.
copy_with_libraries() {
  local root=$1 prefix=$2 file
  shift 2
  { printf '%s\n' "$@" && libraries_of "$@"; } | xargs -d '\n' realpath --no-symlinks | sort -u |
    while read -r file; do install -D "$file" "$root${file/#"$prefix"//usr/local}"; done
}

# copy_programs ROOT PACKAGE NAME...: from a conda package's folder in $CRASHLENS_TOOLS.
copy_programs() {
  local root=$1 prefix
  prefix=$(realpath "$2/env")
  shift 2
  copy_with_libraries "$root" "$prefix" "${@/#/"$prefix/bin/"}"
}
