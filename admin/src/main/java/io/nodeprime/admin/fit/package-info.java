/** {@code fit}: whether workloads land on each class, and what a change of class does to them. */
@NullMarked
package io.nodeprime.admin.fit;

import org.jspecify.annotations.NullMarked;
