/** Reads and checks the {@code spec} of a native class, and describes it as JSON Schema. */
@NullMarked
package io.nodeprime.source.spec;

import org.jspecify.annotations.NullMarked;
