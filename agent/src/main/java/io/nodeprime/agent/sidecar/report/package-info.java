/**
 * What the agent tells people and monitors on the machine: the log, the status file, metrics and
 * systemd.
 */
@NullMarked
package io.nodeprime.agent.sidecar.report;

import org.jspecify.annotations.NullMarked;
