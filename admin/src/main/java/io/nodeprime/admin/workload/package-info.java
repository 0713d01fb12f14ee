/** {@code workload}: the tolerations and selector that put a pod on a class. */
@NullMarked
package io.nodeprime.admin.workload;

import org.jspecify.annotations.NullMarked;
