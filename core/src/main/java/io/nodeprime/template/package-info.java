/** Fills the FreeMarker templates behind every generated text file. */
@NullMarked
package io.nodeprime.template;

import org.jspecify.annotations.NullMarked;
