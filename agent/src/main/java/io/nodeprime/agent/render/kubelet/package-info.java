/** What the host already tells its kubelet, the merge with a class, and the files that result. */
@NullMarked
package io.nodeprime.agent.render.kubelet;

import org.jspecify.annotations.NullMarked;
