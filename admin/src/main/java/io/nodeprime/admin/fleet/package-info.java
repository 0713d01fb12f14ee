/**
 * The {@code nodes} command. {@link io.nodeprime.admin.fleet.FleetReader} reads the cluster; the
 * rest is a pure function of what it read.
 */
@NullMarked
package io.nodeprime.admin.fleet;

import org.jspecify.annotations.NullMarked;
