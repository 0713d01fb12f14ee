/** Finds class files, layers their documents, and picks a class. */
@NullMarked
package io.nodeprime.source;

import org.jspecify.annotations.NullMarked;
