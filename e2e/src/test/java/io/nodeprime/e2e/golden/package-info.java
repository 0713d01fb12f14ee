/**
 * Holds today's program to what releases stored and documented. {@link
 * io.nodeprime.e2e.golden.Recorder} writes the golden files in {@code e2e/golden}, once for each
 * release, and the tests read them.
 */
package io.nodeprime.e2e.golden;
