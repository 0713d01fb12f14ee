/** A pure decision from class, observations and time to writes, and the loop that acts on it. */
@NullMarked
package io.nodeprime.reconcile;

import org.jspecify.annotations.NullMarked;
