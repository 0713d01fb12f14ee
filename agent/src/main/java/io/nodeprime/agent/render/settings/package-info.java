/**
 * Whether the kubelet would start on a class's flags and configuration. Where the kubelet is at
 * hand, {@link io.nodeprime.agent.render.settings.KubeletTrial} asks it. Elsewhere a table and a
 * few rules stand in for it, which a test holds against the real kubelet.
 */
@NullMarked
package io.nodeprime.agent.render.settings;

import org.jspecify.annotations.NullMarked;
