/**
 * Which request to send when, and whether anything is left to do. There are two throttles: a {@code
 * Backoff} for what fails, and a {@code RateLimit} for what succeeds too often. They remember
 * earlier requests, but nothing here does I/O or reads a clock, so a test can step through hours of
 * retries at once.
 */
@NullMarked
package io.nodeprime.agent.sidecar.pacing;

import org.jspecify.annotations.NullMarked;
