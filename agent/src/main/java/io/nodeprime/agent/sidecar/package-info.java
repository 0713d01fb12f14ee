/** {@code run}: the loop that observes, asks the decision, and carries it out. */
@NullMarked
package io.nodeprime.agent.sidecar;

import org.jspecify.annotations.NullMarked;
