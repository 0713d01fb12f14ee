<#--
  Runs at every boot: as a bootcmd entry, in one script with the user's own entries; from a boothook;
  or from a unit that Ignition wrote. It blocks the kubelet with a drop-in, installs nodeprime, and
  removes the drop-in. If a step fails, the kubelet stays blocked and the next boot tries again.
  The drop-in goes under /run as well as /etc, because Gardener deletes the directory under /etc.
    url, sha256   the package
    format        deb, rpm or tar.gz
    hold          the drop-in's file name
    holdText      its text
    units         the units to block
    namedUnit     whether the user named the kubelet's unit
    kubeletUnit   that unit, else kubelet.service
    ordinaryUnit  whether kubeletUnit is kubelet.service
    marker        the file that notes success, so that a later boot does not undo a removal;
                  MARKER.not-yet tells a half-finished installation from one that the image has
  url, units and kubeletUnit are already quoted for the shell.
-->
(
set -eu
url=${url}
marker=${marker}
[ ! -e "$marker" ] || exit 0
hold() {
mkdir -p "$1"
cat >"$1/${hold}" <<'END'
${holdText}END
}
release() { rm -f "$1/${hold}"; rmdir "$1" 2>/dev/null || true; }
each_unit() {
  for unit in ${units?join(" ")}; do
    for top in /run /etc; do "$1" "$top/systemd/system/$unit.d"; done
  done
  systemctl daemon-reload
}
fetch() {
  if command -v curl >/dev/null; then curl -fsSL -o "$file" --connect-timeout 10 --max-time 300 -g "$url"
  else python3 -c 'import socket, sys, urllib.request as r; socket.setdefaulttimeout(30); r.urlretrieve(*sys.argv[1:])' "$url" "$file"
  fi
}
each_unit hold
agent=/etc/systemd/system/multi-user.target.wants/nodeprime.service
if [ ! -e $agent ] || [ -e "$marker.not-yet" ]; then
  touch "$marker.not-yet"
  dir=$(mktemp -d /var/lib/nodeprime-download.XXXXXX)
  trap 'rm -rf "$dir"' EXIT
  file=$dir/nodeprime.${format}
  for pause in 1 2 4 8 16 0; do fetch && break; sleep $pause; done
  echo "${sha256}  $file" | sha256sum -c --status || { echo "nodeprime: the download failed or has another SHA-256" >&2; exit 1; }
<#if format == "deb">
  dpkg -i "$file"
<#elseif format == "rpm">
  rpm -U --replacepkgs "$file"
<#else>
  tar -C "$dir" --no-same-owner -xzf "$file"
  if [ -w /usr ]; then set --; else set -- --prefix /opt/nodeprime; fi
  "$dir"/*/bin/nodeprime install --root / "$@"<#if namedUnit> --kubelet-unit ${kubeletUnit}</#if>
</#if>
fi
<#if namedUnit>
<#-- A package, or the copy that the image has, does not know the unit yet. -->
program=$(sed -n 's/^ExecStart=//p' $agent | cut -d ' ' -f 1)
case $program in /usr/*) set -- ;; *) set -- --prefix "$(dirname "$(dirname "$program")")" ;; esac
"$program" install --root / "$@" --kubelet-unit ${kubeletUnit}
</#if>
each_unit release
systemctl --no-block start nodeprime.service
touch "$marker"
rm -f "$marker.not-yet"
)
