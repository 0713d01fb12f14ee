/**
 * The {@code waive} command: the emergency switch. {@link io.nodeprime.admin.waive.ClassWaivers}
 * leaves the work to the agents, and {@link io.nodeprime.admin.waive.NodeWaivers} does it for one
 * that is dead. The other classes only decide.
 */
@NullMarked
package io.nodeprime.admin.waive;

import org.jspecify.annotations.NullMarked;
