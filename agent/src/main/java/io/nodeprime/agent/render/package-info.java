/**
 * {@code render} from end to end: choosing the machine's class, and keeping the last good one so
 * that a node which has joined always gets its kubelet.
 */
@NullMarked
package io.nodeprime.agent.render;

import org.jspecify.annotations.NullMarked;
