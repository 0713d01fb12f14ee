/** Fills in the facts about a machine that a class looks up. */
@NullMarked
package io.nodeprime.source.facts;

import org.jspecify.annotations.NullMarked;
