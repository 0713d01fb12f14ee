/** A Node, and what the agent writes on it for itself and the admin commands to read. */
@NullMarked
package io.nodeprime.model.node;

import org.jspecify.annotations.NullMarked;
