/** {@code install}: puts the program and its units into an image, and checks an image. */
@NullMarked
package io.nodeprime.agent.install;

import org.jspecify.annotations.NullMarked;
