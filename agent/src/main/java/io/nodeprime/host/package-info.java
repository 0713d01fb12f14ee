/**
 * The machine's file system: the root that paths resolve under, atomic writes, and systemd's file
 * formats.
 */
@NullMarked
package io.nodeprime.host;

import org.jspecify.annotations.NullMarked;
