/** What to write to the Node next, and what to report. Pure: no I/O, no clock, no threads. */
@NullMarked
package io.nodeprime.agent.sidecar.decision;

import org.jspecify.annotations.NullMarked;
