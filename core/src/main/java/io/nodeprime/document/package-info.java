/** YAML and JSON: one tree of values that know their line, with its readers and writers. */
@NullMarked
package io.nodeprime.document;

import org.jspecify.annotations.NullMarked;
