/**
 * Which request to send when, and whether anything is left to do. Like the decision it does no I/O
 * and reads no clock, so a test can step through hours of retries at once.
 */
@NullMarked
package io.nodeprime.agent.sidecar.pacing;

import org.jspecify.annotations.NullMarked;
