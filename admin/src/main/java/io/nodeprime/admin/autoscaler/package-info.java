/**
 * What autoscalers must know of a class: what {@code autoscaler} prints, and what {@code validate},
 * {@code fit} and {@code workload} say when a pool file tells its autoscaler less than that.
 */
@NullMarked
package io.nodeprime.admin.autoscaler;

import org.jspecify.annotations.NullMarked;
