package io.nodeprime.admin.userdata;

/** The program that reads user data, as far as the download script must know it. */
enum Provisioner {
  CLOUD_INIT(
      "cloud-config.target",
      "/var/log/cloud-init-output.log",
      "/var/lib/cloud/instance/nodeprime-installed"),
  IGNITION(
      Ignition.INSTALLER, "journalctl -u " + Ignition.INSTALLER, "/var/lib/nodeprime-installed");

  /** The unit that is reached once the script has run. */
  final String unit;

  /** Where the script's output is. */
  final String log;

  /** The file in which the script notes its success. */
  final String marker;

  Provisioner(String unit, String log, String marker) {
    this.unit = unit;
    this.log = log;
    this.marker = marker;
  }
}
