/**
 * Build tools that turn the jar into what is shipped: the program's directory with its start-up
 * caches, the manuals and the bill of materials.
 */
@NullMarked
package io.nodeprime.packaging;

import org.jspecify.annotations.NullMarked;
