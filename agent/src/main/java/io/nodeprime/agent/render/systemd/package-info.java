/** Reads a service from its unit files, as systemd would, without asking systemd. */
@NullMarked
package io.nodeprime.agent.render.systemd;

import org.jspecify.annotations.NullMarked;
