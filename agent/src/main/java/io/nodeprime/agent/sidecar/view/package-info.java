/** The immutable values that the parts of the agent pass to each other. */
@NullMarked
package io.nodeprime.agent.sidecar.view;

import org.jspecify.annotations.NullMarked;
