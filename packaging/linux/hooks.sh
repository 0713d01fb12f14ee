#!/bin/sh
# What the .deb and the .rpm do around installation and removal. Nothing here starts, stops or
# restarts a kubelet, or touches /etc/nodeprime.
set -e

units=/etc/systemd/system
link=$units/multi-user.target.wants/nodeprime.service

booted() { [ -d /run/systemd/system ]; }

filled() { [ -d "$1" ] && [ -n "$(ls -A "$1")" ]; }

has_class() {
  for file in /etc/nodeprime/class.yaml /etc/nodeprime/class.d/*.yaml /etc/nodeprime/class.d/*.yml \
    /etc/nodeprime/class.d/*.json; do
    if [ -s "$file" ]; then return 0; fi
  done
  return 1
}

# Prints the kubelet unit that the settings name. It reads the files itself and does not run
# nodeprime, because Java does not start in a chroot without /proc.
named_unit() {
  sed -n 's/^[^#;]*NODEPRIME_KUBELET_UNIT *=//p' /etc/nodeprime/settings.env \
    /etc/nodeprime/settings.d/*.env 2>/dev/null | tail -n 1 | tr -d " \t\r\"'" |
    sed -e 's/[.]service$//' -e 's/[\][\]/\\/g'
}

hook_named_unit() {
  unit=$(named_unit)
  case $unit in
    '' | */*) return 0 ;;
  esac
  [ ! -e "/usr/lib/systemd/system/$unit.service.d/99-nodeprime.conf" ] || return 0
  mkdir -p "$units/$unit.service.d"
  ln -sfn /usr/lib/systemd/system/kubelet.service.d/99-nodeprime.conf "$units/$unit.service.d/99-nodeprime.conf"
}

any_exists() {
  for path; do
    if [ -e "$path" ]; then return 0; fi
  done
  return 1
}

# EKS and kOps write their kubeconfig before the kubelet first starts, so that alone shows nothing.
has_joined() {
  any_exists /etc/kubernetes/kubelet.conf /var/lib/kubelet/kubeconfig-real \
    /var/lib/kubelet/pki/kubelet-client-current.pem /var/lib/rancher/k3s/agent/kubelet.kubeconfig \
    /var/lib/rancher/rke2/agent/kubelet.kubeconfig || filled /var/lib/kubelet/pods ||
    { [ -e /var/lib/kubelet/kubeconfig ] && [ -L /run/systemd/units/invocation:kubelet.service ]; }
}

refuse() {
  echo "nodeprime: $*" >&2
  exit 1
}

refuse_platform() {
  refuse "this machine runs $1, which nodeprime does not support, so its node would join without the class's taints"
}

before_first_install() {
  if any_exists $units/k0sworker.service $units/k0scontroller.service; then refuse_platform k0s; fi
  if any_exists $units/snap.microk8s.daemon-kubelite.service; then refuse_platform MicroK8s; fi
  if grep -qs 'node\.openshift\.io/' $units/kubelet.service; then refuse_platform OpenShift; fi
  if has_joined && ! has_class && [ ! -s /var/lib/nodeprime/last-good.json ]; then
    refuse "this node has joined a cluster and has no machine class, so its kubelet would" \
      "not survive its next restart; write /etc/nodeprime/class.yaml first"
  fi
}

# It is too late to refuse the package, so switch its drop-ins off. "nodeprime install" undoes that.
mask_drop_ins() {
  for drop_in in /usr/lib/systemd/system/*.service.d/99-nodeprime.conf "$units"/*.service.d/99-nodeprime.conf; do
    directory=${drop_in%/*}
    mask=$units/${directory##*/}/99-nodeprime.conf
    if [ -e "$drop_in" ] && { [ -L "$mask" ] || [ ! -e "$mask" ]; }; then
      mkdir -p "${mask%/*}"
      ln -sfn /dev/null "$mask"
    fi
  done
  echo "nodeprime: warning: so that the kubelet survives its next restart, it will start without" \
    "nodeprime; mend what is named above, then run: nodeprime install && systemctl daemon-reload" >&2
}

after_install() {
  mkdir -p "${link%/*}"
  ln -sfn /usr/lib/systemd/system/nodeprime.service "$link"
  hook_named_unit
  booted || has_class || [ -n "${NODEPRIME_BAKING:-}" ] ||
    echo "nodeprime: the kubelet will not start until /etc/nodeprime holds a machine class"
  if booted; then
    # This finds a kubelet unit of another name, and on a joined node tries its next start.
    if ! /usr/bin/nodeprime install >/dev/null && has_joined; then mask_drop_ins; fi
    systemctl daemon-reload || true
    # Without --no-block, a call from cloud-init would wait for cloud-init.
    systemctl --no-block try-restart nodeprime.service || true
  fi
}

before_removal() {
  if booted; then
    systemctl stop nodeprime.service || true
  fi
}

# /run/nodeprime stays, since a running kubelet was started with files in it.
after_removal() {
  for made in "$link" "$units"/*.service.d/99-nodeprime.conf; do
    [ ! -L "$made" ] || rm "$made"
  done
  # k3s and RKE2 would go on reading these, and register a new Node with a taint that nothing removes.
  rm -f /etc/rancher/*/config.yaml.d/99-nodeprime.yaml /var/lib/rancher/*/agent/etc/kubelet.conf.d/99-nodeprime.conf
  if booted; then
    systemctl daemon-reload || true
  fi
}
