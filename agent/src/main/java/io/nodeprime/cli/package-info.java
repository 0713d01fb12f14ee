/** The picocli commands: parse, call, print. */
@NullMarked
package io.nodeprime.cli;

import org.jspecify.annotations.NullMarked;
