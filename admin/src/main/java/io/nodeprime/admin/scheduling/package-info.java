/** Reads workloads, and models offline where the scheduler and taint eviction let them run. */
@NullMarked
package io.nodeprime.admin.scheduling;

import org.jspecify.annotations.NullMarked;
