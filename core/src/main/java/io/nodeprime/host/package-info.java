/** The local machine: paths under {@code --root}, atomic writes, settings, processes and time. */
@NullMarked
package io.nodeprime.host;

import org.jspecify.annotations.NullMarked;
