/** What is wrong with a user's input, where, and how to word it. */
@NullMarked
package io.nodeprime.problem;

import org.jspecify.annotations.NullMarked;
