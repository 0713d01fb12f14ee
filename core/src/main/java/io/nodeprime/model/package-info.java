/** The immutable machine class and Kubernetes' rules for its parts. No I/O. */
@NullMarked
package io.nodeprime.model;

import org.jspecify.annotations.NullMarked;
