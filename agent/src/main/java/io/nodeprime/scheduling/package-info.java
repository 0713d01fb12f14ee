/**
 * The workload's side of a class: what a pod needs to run there, and an offline model of the
 * scheduler and of taint eviction that says whether it will. Nothing here contacts a cluster.
 */
@NullMarked
package io.nodeprime.scheduling;

import org.jspecify.annotations.NullMarked;
