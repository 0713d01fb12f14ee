/** What is wrong with a user's input, where, and how to word and lay out text for users. */
@NullMarked
package io.nodeprime.problem;

import org.jspecify.annotations.NullMarked;
