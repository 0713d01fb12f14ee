/** Immutable views of what the agent observes and writes. */
@NullMarked
package io.nodeprime.agent.sidecar.view;

import org.jspecify.annotations.NullMarked;
