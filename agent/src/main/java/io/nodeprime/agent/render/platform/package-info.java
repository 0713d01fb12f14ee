/**
 * What differs between the ways of running a kubelet: the unit, where its arguments come from, and
 * how ours reach it. {@link io.nodeprime.agent.render.platform.Platforms} finds the one that a
 * machine has.
 *
 * <p>A new platform is a {@code Platform} and its line in {@code Platforms.ALL}. One that runs the
 * kubelet from a unit of its own with a {@code $VARIABLE} needs nothing, except perhaps its label
 * in {@code Platforms.POOL_LABELS}.
 */
@NullMarked
package io.nodeprime.agent.render.platform;

import org.jspecify.annotations.NullMarked;
