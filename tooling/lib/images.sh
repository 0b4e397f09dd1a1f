#!/usr/bin/env bash
# Makes container images out of folders, with no builder and no registry.

# write_image_archive REF ROOT USER Entrypoint|Cmd ARGUMENT...: prints what `docker save` would.
write_image_archive() (
  ref=$1 root=$2 user=$3 field=$4
  shift 4
  work=$(mktemp -d)
  trap 'rm -r "$work"' EXIT
  tar -C "$root" --owner 0 --group 0 --numeric-owner -cf "$work/layer.tar" .
  jq -n --arg user "$user" --arg field "$field" --arg architecture "$(dpkg --print-architecture)" \
    --arg layer "sha256:$(sha256sum <"$work/layer.tar" | cut -d' ' -f1)" '{
      os: "linux",
      architecture: $architecture,
      config: {User: $user, Env: ["PATH=/usr/local/bin:/usr/bin:/bin"], ($field): $ARGS.positional},
      rootfs: {type: "layers", diff_ids: [$layer]}
    }' --args -- "$@" >"$work/config.json"
  jq -n --arg ref "$ref" '[{Config: "config.json", RepoTags: [$ref], Layers: ["layer.tar"]}]' >"$work/manifest.json"
  tar -C "$work" -c manifest.json config.json layer.tar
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
